/* The runtime that a wrapper stands in front of. The shared library finds it, in find.c. The
 * archive is linked with it, by linked.c. */
#ifndef TPI_OPENMP_RUNTIME_H
#define TPI_OPENMP_RUNTIME_H

#include "addons/openmp/calls.h"
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#define TPI_GOMP_NUMBER(name, ...) TPI_GOMP_##name,
enum { TPI_GOMP_CALLS(TPI_GOMP_NUMBER) TPI_GOMP_COUNT };

typedef struct tpi_runtime {
    void (*calls[TPI_GOMP_COUNT])(void);
    int (*thread)(void), (*threads)(void), (*level)(void);
    bool is_llvm; /* it has gcc's calls too, but tells of them itself */
} tpi_runtime;

/* The one that the code at this address is bound to. For a call that starts no region, a thread
 * `is_settled` if no library can have come or gone since its own region began. Leaves errno alone.
 */
const tpi_runtime *tpi_runtime_of(uintptr_t code, bool is_settled);

#endif
