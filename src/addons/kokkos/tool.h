/* What the files of the Kokkos tool share. */
#ifndef TPI_KOKKOS_TOOL_H
#define TPI_KOKKOS_TOOL_H

#include "core/backends/kokkos_abi.h"
#include "core/run/addon.h"

#include <stdbool.h>

/* Declares and opens a function that Kokkos looks for. Each one also hands its call to the next
 * tool of Kokkos's list, with FORWARD, since Kokkos itself loads only the first. */
#define CALLBACK(name, ...)                                                                        \
    TP_API void kokkosp_##name(__VA_ARGS__);                                                       \
    void kokkosp_##name(__VA_ARGS__)

#define FORWARD(name, arguments)                                                                   \
    do {                                                                                           \
        static tpi_next_callback next = {"kokkosp_" #name, false, NULL};                           \
        __typeof__(&kokkosp_##name) function = (__typeof__(function))tpi_next_function(&next);     \
        if (function)                                                                              \
            function arguments;                                                                    \
    } while (0)

/* NULL before Kokkos has started the tool, and if the core is from another release. */
extern TPI_HIDDEN const tpi_core *tpi_kokkos_core;

/* next.c */

typedef struct tpi_next_callback {
    const char *symbol;
    bool looked_up;
    void (*function)(void);
} tpi_next_callback;

/* Loads the tool that follows the one at `place`, if there is one. */
void tpi_next_load(int place);
/* NULL if there is no next tool, or it lacks this callback. */
void (*tpi_next_function(tpi_next_callback *callback))(void);

/* timers.c */

/* Begins the timer "KIND: NAME", and gives the scope for tpi_kokkos_end. */
void *tpi_kokkos_begin_labelled(const char *kind, const char *name);
void tpi_kokkos_end(void *scope);

/* sections.c */
void tpi_kokkos_stop_sections(void);

#endif
