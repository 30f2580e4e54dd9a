/* The plugin's entry points. Each exported function is one jump, to a target that host.c may
 * change. At first that is the plugin's own copy of the core. */
#include "core/backends/library.h"

/* A jump leaves arguments and results alone, so it suits any signature. Each starts with the
 * landing mark of control-flow protection, which other processors ignore. */
#if defined(__x86_64__)
#define JUMP(target) "endbr64; jmp *" target "(%rip)"
#elif defined(__aarch64__)
#define JUMP(target) "hint 34; adrp x16, " target "; ldr x16, [x16, :lo12:" target "]; br x16"
#endif

#ifdef JUMP
#define ENTRY(name)                                                                                \
    __asm__(".pushsection .text; .p2align 4; .globl " #name "; .type " #name ", %function\n"       \
            "" #name ": " JUMP("tpi_target_" #name) "\n.size " #name ", . - " #name                \
                                                    "; .popsection");
#else
/* Elsewhere, pass on the registers that hold arguments and results. */
#define ENTRY(name)                                                                                \
    typedef long name##_type(long, long, long, long, long, long, double);                          \
    __attribute__((visibility("default"))) name##_type name;                                       \
    long name(long a, long b, long c, long d, long e, long f, double x) {                          \
        return ((name##_type *)tpi_target_##name)(a, b, c, d, e, f, x);                            \
    }
#endif

/* The build lists the core's exported functions in functions.inc. */
#define FUNCTION(name)                                                                             \
    void tpi_own_##name(void);                                                                     \
    __attribute__((used)) tpi_symbol tpi_target_##name = tpi_own_##name;                           \
    ENTRY(name)
#include "functions.inc"
