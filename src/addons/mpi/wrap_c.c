/* The C functions of MPI that are replaced. */
#include "addons/mpi/life.h"
#include "addons/mpi/next.h"
#include "addons/mpi/wrap.h"

#define IS_FORTRAN false
#define VALUE(name) (name)
#define HANDLE(Kind, name) (name)
#define POINTED(Kind, name) (*(name))
#define IN_PLACE(buffer) ((buffer) == MPI_IN_PLACE)
#define WIDE_VALUE(name) (name)
#define FIRST_INDEX 0

typedef const void *c_IN;
typedef void *c_OUT;
typedef int c_INT, *c_INT_OUT;
typedef const int *c_INTS;
typedef const MPI_Aint *c_ADDRESSES;
typedef MPI_Datatype c_TYPE;
typedef const MPI_Datatype *c_TYPES;
typedef MPI_Op c_OP;
typedef MPI_Comm c_COMM, *c_COMM_OUT;
typedef MPI_Group c_GROUP;
typedef MPI_Info c_INFO;
typedef const MPI_Info *c_INFOS;
typedef MPI_Request *c_REQUEST, c_REQUEST_IN;
typedef MPI_File c_FILE, *c_FILE_OUT;
typedef MPI_Win c_WIN, *c_WIN_OUT;
typedef MPI_Offset c_POSITION;
typedef MPI_Aint c_ADDRESS;
typedef MPI_Count c_WIDE_COUNT;
typedef MPI_Message *c_MESSAGE;
typedef MPI_Status *c_STATUS;
typedef const char *c_STRING;
typedef char **c_STRINGS, ***c_STRING_LISTS;

#define DECLARE(KIND, name) , c_##KIND name
#define REAL(Function) NEXT(MPI_##Function, PMPI_##Function)
#define REPLACE_FUNCTION(Function, ...)                                                            \
    EXPORTED int MPI_##Function(__VA_ARGS__);                                                      \
    DEFINE_NEXT(MPI_##Function) int MPI_##Function(__VA_ARGS__)
#define FUNCTION(Function, Name, PARAMETERS, before, after)                                        \
    REPLACE_FUNCTION(Function, JOINED(EACH(DECLARE, PARAMETERS))) {                                \
        WATCH(Name, REAL(Function)(JOINED(EACH(PASS, PARAMETERS))), before, after)                 \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own */

#define c_COUNT int
#define c_COUNTS const int *
#define c_OFFSETS const int *
#define c_UNIT int
#define WRAPPER(Name, name, ...) FUNCTION(Name, Name, __VA_ARGS__)
#if defined OPEN_MPI && OMPI_MAJOR_VERSION < 5
/* A program that calls these was built for Open MPI 5, and brings them along. */
#define AWAITED(Name, name, PARAMETERS, ...)                                                       \
    EXPORTED __attribute__((weak)) int PMPI_##Name(JOINED(EACH(DECLARE, PARAMETERS)));
TPI_NEWER_CALLS(AWAITED)
#endif
TPI_CALLS(WRAPPER)

/* The forms for large counts are counted under the usual name. */
#undef c_COUNT
#undef c_COUNTS
#undef c_OFFSETS
#undef c_UNIT
#define c_UNIT MPI_Aint
#define c_COUNT MPI_Count
#define c_COUNTS const MPI_Count *
#define c_OFFSETS const MPI_Aint *
#define LARGE_WRAPPER(Name, name, ...) FUNCTION(Name##_c, Name, __VA_ARGS__)
#if MPI_VERSION >= 4 || defined TPI_MPI_PRELOADED
TPI_LARGE_CALLS(LARGE_WRAPPER)
#endif

REPLACE_FUNCTION(Init, int *argc, char ***argv) {
    tpi_mpi_before_init();
    return tpi_mpi_after_init(REAL(Init)(argc, argv));
}

REPLACE_FUNCTION(Init_thread, int *argc, char ***argv, int required, int *provided) {
    tpi_mpi_before_init();
    return tpi_mpi_after_init(REAL(Init_thread)(argc, argv, required, provided));
}

REPLACE_FUNCTION(Pcontrol, const int level, ...) {
    tpi_mpi_control(level);
    return REAL(Pcontrol)(level);
}

REPLACE_FUNCTION(Abort, MPI_Comm comm, int code) {
    tp_emergency_report(0);
    return REAL(Abort)(comm, code);
}

#ifndef OPEN_MPI
#define HANDLER_MAKER(Kind)                                                                        \
    REPLACE_FUNCTION(Kind##_create_errhandler, MPI_##Kind##_errhandler_function *own,              \
                     MPI_Errhandler *made) {                                                       \
        tpi_error_handler *relay = tpi_handler_relay((tpi_error_handler *)own);                    \
        return REAL(Kind##_create_errhandler)((MPI_##Kind##_errhandler_function *)relay, made);    \
    }
HANDLER_MAKER(Comm)
HANDLER_MAKER(File)
HANDLER_MAKER(Win)
#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
