/* The plugin's entry points. Each exported function is one jump, to a target that host.c may
 * change. At first that is the plugin's own copy of the core. */
#include "base/jump.h"
#include "core/backends/library.h"

#ifdef TPI_JUMP
#define ENTRY(name) __asm__(TPI_ASM_FUNCTION(#name, TPI_JUMP("tpi_target_" #name)));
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
