/* A stub for each MPI function that a monitor wraps. It jumps through tpi_mpi_targets, at first to
 * code that keeps the arguments safe, asks mpi_route.c where the call belongs, and goes there.
 *
 * Each is exported under a hidden symbol version, the library's first. glibc gives such a symbol to
 * a program's ordinary references, but not to dlsym. So a program that looks for MPI with dlsym
 * finds just what it would find without us, and so do we. */
#include "addons/preload/mpi_route.h"
#include "base/jump.h"

#define EXPORT(name) ".symver tpi_stub_" #name ", " #name "@TINYPROF_MPI\n"

extern TPI_HIDDEN void *tpi_mpi_targets[];

TPI_HIDDEN void *tpi_mpi_ask(size_t number, const void *caller);
void *tpi_mpi_ask(size_t number, const void *caller) {
    return tpi_mpi_route(tpi_mpi_targets, number, caller);
}

#ifdef TPI_JUMP

/* clang-format off */
#ifdef __x86_64__
#define ASK(number) "mov $" #number ", %r11d; jmp tpi_mpi_keep_and_ask"
#define PUSH(name) "push %" #name "; .cfi_adjust_cfa_offset 8; "
#define POP(name) "pop %" #name "; .cfi_adjust_cfa_offset -8; "
#define KEEP_AND_ASK \
    PUSH(rax) PUSH(rdi) PUSH(rsi) PUSH(rdx) PUSH(rcx) PUSH(r8) PUSH(r9) \
    "sub $128, %rsp; .cfi_adjust_cfa_offset 128\n" \
    ".irp n, 0,1,2,3,4,5,6,7\n movups %xmm\\n, 16 * \\n(%rsp)\n .endr\n" \
    "mov %r11, %rdi; mov 184(%rsp), %rsi; call tpi_mpi_ask; mov %rax, %r11\n" \
    ".irp n, 0,1,2,3,4,5,6,7\n movups 16 * \\n(%rsp), %xmm\\n\n .endr\n" \
    "add $128, %rsp; .cfi_adjust_cfa_offset -128; " \
    POP(r9) POP(r8) POP(rcx) POP(rdx) POP(rsi) POP(rdi) POP(rax) "jmp *%r11"
#else
#define ASK(number) "mov x17, " #number "; b tpi_mpi_keep_and_ask"
#define PAIRS(move) \
    move " x0, x1, [sp, 16]; " move " x2, x3, [sp, 32]; " move " x4, x5, [sp, 48]; " \
    move " x6, x7, [sp, 64]; " move " q0, q1, [sp, 80]; " move " q2, q3, [sp, 112]; " \
    move " q4, q5, [sp, 144]; " move " q6, q7, [sp, 176]; "
#define KEEP_AND_ASK \
    "stp x8, x30, [sp, -208]!; .cfi_adjust_cfa_offset 208; .cfi_rel_offset x30, 8; " PAIRS("stp") \
    "mov x0, x17; mov x1, x30; bl tpi_mpi_ask; mov x16, x0; " PAIRS("ldp") \
    "ldp x8, x30, [sp], 208; .cfi_adjust_cfa_offset -208; .cfi_restore x30; br x16"
#endif
/* clang-format on */

__asm__(TPI_ASM_FUNCTION("tpi_mpi_keep_and_ask", ".cfi_startproc; " KEEP_AND_ASK "; .cfi_endproc"));

#define STUB(number, name)                                                                         \
    TPI_HIDDEN void tpi_ask_##name(void);                                                          \
    __asm__(TPI_ASM_FUNCTION("tpi_ask_" #name, TPI_LANDING ASK(number)) TPI_ASM_FUNCTION(          \
        "tpi_stub_" #name, TPI_JUMP("tpi_mpi_targets + 8 * " #number)) EXPORT(name));
#include "mpi_names.inc"
#undef STUB

#define STUB(number, name) __extension__(void *) tpi_ask_##name,

#else

/* Elsewhere, pass on as many words as any MPI function takes. */
#define WORDS(W) W a, W b, W c, W d, W e, W f, W g, W h, W i, W j, W k, W l, W m, W n, W o, W p
typedef long tpi_any_function(WORDS(long));

#define STUB(number, name)                                                                         \
    __attribute__((visibility("default"))) tpi_any_function tpi_stub_##name;                       \
    long tpi_stub_##name(WORDS(long)) {                                                            \
        void *target = TPI_ACQUIRE(tpi_mpi_targets[number]);                                       \
        target = target ? target : tpi_mpi_ask(number, __builtin_return_address(0));               \
        return (__extension__(tpi_any_function *) target)(WORDS());                                \
    }                                                                                              \
    __asm__(EXPORT(name));
#include "mpi_names.inc"
#undef STUB

#define STUB(number, name) NULL,

#endif

void *tpi_mpi_targets[] = {
#include "mpi_names.inc"
};
