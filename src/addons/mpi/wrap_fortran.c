/* The Fortran procedures that do not go through the C functions. Each hands its arguments, as they
 * are, to the MPI library's own Fortran code, so MPI_IN_PLACE and its like keep their meaning.
 *
 * Open MPI: all of them. mpi_f08's take the same arguments as mpif.h's, but the error is optional.
 * MPICH: only those of mpi_f08 that have no buffer. */
#include "addons/mpi/life.h"
#include "addons/mpi/next.h"
#include "addons/mpi/wrap.h"

#ifdef TPI_MPI_FORTRAN

#define IS_FORTRAN true
#define VALUE(name) (*(name))
#define HANDLE(Kind, name) PMPI_##Kind##_f2c(*(name))
#define POINTED HANDLE
#define IN_PLACE(buffer) ((buffer) == &mpi_fortran_in_place_)
#define WIDE_VALUE(name) (*(const MPI_Count *)(const void *)(name))
#define FIRST_INDEX tpi_fortran_first_index(call.operation, (void (*)(void))real)

/* Everything comes by address, and the lengths of strings follow at the end. */
#define DECLARE(KIND, name) , MPI_Fint *name
#define IS_TEXT_STRING ~, KEEP
#define IS_TEXT_STRINGS ~, KEEP
#define IS_TEXT_STRING_LISTS ~, KEEP
#define KEEP(...) __VA_ARGS__
#define DROP(...)
#define SECOND_OF(first, second, ...) second
#define SECOND(...) SECOND_OF(__VA_ARGS__)
#define IF_TEXT(KIND) SECOND(IS_TEXT_##KIND, DROP, ~)
#define DECLARE_LENGTH(KIND, name) IF_TEXT(KIND)(, size_t name##_length)
#define PASS_LENGTH(KIND, name) IF_TEXT(KIND)(, name##_length)
#define DECLARED(LIST) JOINED(EACH(DECLARE, LIST), MPI_Fint *error EACH(DECLARE_LENGTH, LIST))
#define PASSED(LIST, to) JOINED(EACH(PASS, LIST), to EACH(PASS_LENGTH, LIST))

#define PROCEDURE(symbol, name, LIST)                                                              \
    EXPORTED void symbol(DECLARED(LIST));                                                          \
    DEFINE_NEXT(symbol) void symbol(DECLARED(LIST)) {                                              \
        MPI_Fint own_error = MPI_SUCCESS;                                                          \
        watch_##name(PASSED(LIST, error ? error : &own_error), NEXT(symbol, REAL(name)));          \
    }

#ifdef OPEN_MPI
extern MPI_Fint mpi_fortran_in_place_;
#define REAL(name) pmpi_##name##_
#define PROCEDURES(name, LIST)                                                                     \
    PROCEDURE(mpi_##name##_, name, LIST) PROCEDURE(mpi_##name##_f08_, name, LIST)
#define FORTRAN_CALLS TPI_CALLS
#else
#define REAL(name) pmpir_##name##_f08_
#define PROCEDURES(name, LIST) PROCEDURE(mpi_##name##_f08_, name, LIST)
#define FORTRAN_CALLS TPI_OTHER_CALLS
#endif

#define FORWARD(LIST) (real(PASSED(LIST, error)), (int)*error)

#define DEFINE(name, LIST, ...)                                                                    \
    void REAL(name)(DECLARED(LIST));                                                               \
    static int watch_##name(DECLARED(LIST),                                                        \
                            __typeof__(REAL(name)) *real){__VA_ARGS__} PROCEDURES(name, LIST)

#define WRAPPER(Name, name, LIST, before, after)                                                   \
    DEFINE(name, LIST, WATCH(Name, FORWARD(LIST), before, after))
#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
#define AWAITED(Name, name, LIST, ...) __attribute__((weak)) void REAL(name)(DECLARED(LIST));
TPI_NEWER_CALLS(AWAITED) /* as in wrap_c.c */
#endif
FORTRAN_CALLS(WRAPPER)

#ifdef OPEN_MPI
#define POINTER_FORM(Name, name, LIST, ...) PROCEDURE(mpi_##name##_cptr_, name, LIST)
TPI_POINTER_CALLS(POINTER_FORM)
#endif

/* Only MPICH's takes an error. Elsewhere `error` holds anything, so it is only handed on. */
#define CONTROL(symbol)                                                                            \
    EXPORTED void symbol(MPI_Fint *level, MPI_Fint *error);                                        \
    DEFINE_NEXT(symbol) void symbol(MPI_Fint *level, MPI_Fint *error) {                            \
        tpi_mpi_control(*level);                                                                   \
        NEXT(symbol, REAL(pcontrol))(level, error);                                                \
    }
void REAL(pcontrol)(MPI_Fint *level, MPI_Fint *error);
CONTROL(mpi_pcontrol_f08_)
#ifdef OPEN_MPI
CONTROL(mpi_pcontrol_)
#endif

#define LEVELS(A) A(INT, required) A(INT_OUT, provided)
#define CODE(A) A(INT, code)
#define STARTER(name, LIST)                                                                        \
    DEFINE(name, LIST, tpi_mpi_before_init(); return tpi_mpi_after_init(FORWARD(LIST));)

STARTER(init, (NOTHING, NOTHING))
STARTER(init_thread, (LEVELS, NOTHING))
DEFINE(abort, (COMM, CODE), tp_emergency_report(0); return FORWARD((COMM, CODE));)

#endif
