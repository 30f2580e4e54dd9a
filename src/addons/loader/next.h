/* The functions that a preloaded library stands in front of. */
#ifndef TPI_LOADER_NEXT_H
#define TPI_LOADER_NEXT_H

#include "base/compiler.h"

#include <dlfcn.h>
#include <stdint.h>

#define TPI_INTERPOSED __attribute__((visibility("default")))

/* Defines next_NAME(), which gives the definition after ours. It is looked up as we load, since
 * dlsym is safe neither in a signal handler nor after vfork, or at a call that comes before that.
 */
#define TPI_NEXT(name)                                                                             \
    static __typeof__(&(name)) next_##name(void) {                                                 \
        static void *found;                                                                        \
        if (!TPI_LOAD(found))                                                                      \
            TPI_STORE(found, dlsym(RTLD_NEXT, #name));                                             \
        return (__typeof__(&(name)))(uintptr_t)TPI_LOAD(found);                                    \
    }                                                                                              \
    __attribute__((constructor(101))) static void find_##name(void) {                              \
        next_##name();                                                                             \
    }

#endif
