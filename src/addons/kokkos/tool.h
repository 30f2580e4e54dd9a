/* What the Kokkos tool's callbacks share: the core, and the tool that follows in Kokkos's list. */
#ifndef TPI_KOKKOS_TOOL_H
#define TPI_KOKKOS_TOOL_H

#include "core/backends/kokkos_abi.h"
#include "core/backends/library.h"
#include "core/run/addon.h"

/* Declares and opens a function that Kokkos looks for. Each one also hands its call to the next
 * tool of Kokkos's list, with FORWARD, since Kokkos itself loads only the first. */
#define CALLBACK(name, ...)                                                                        \
    TP_API void kokkosp_##name(__VA_ARGS__);                                                       \
    void kokkosp_##name(__VA_ARGS__)

#define FORWARD(name, arguments)                                                                   \
    do {                                                                                           \
        static tpi_symbol known;                                                                   \
        __typeof__(&kokkosp_##name) function =                                                     \
            (__typeof__(function))tpi_next_function("kokkosp_" #name, &known);                     \
        if (function)                                                                              \
            function arguments;                                                                    \
    } while (0)

/* NULL before Kokkos has started the tool, and if the core is from another release. */
extern TPI_HIDDEN const tpi_core *tpi_kokkos_core;

/* Loads the tool that follows the one at `place`, if there is one. */
void tpi_next_load(int place);
bool tpi_next_is_loaded(void);
/* NULL if there is no next tool, or it lacks this callback. The answer is kept in `*known`. */
tpi_symbol tpi_next_function(const char *name, tpi_symbol *known);

/* device.c. The first gives whether this thread was allowed to before. */
bool tpi_kokkos_allow_fence(bool allowed);
void tpi_kokkos_note_device(uint32_t id);
void tpi_kokkos_stop_fences(void);

/* names.c. A mangled type as its author wrote it; any other name as it is. */
const char *tpi_kokkos_kernel_name(const char *name);

/* sections.c */
void tpi_kokkos_stop_sections(void);

#endif
