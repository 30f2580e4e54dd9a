/* Sorting that is safe in a signal handler, which qsort is not: it calls malloc. */
#ifndef TPI_BASE_SORT_H
#define TPI_BASE_SORT_H

#include <stddef.h>

typedef int (*tpi_compare)(const void *a, const void *b, const void *context);

/* In place, in n log n time. Not stable: let `compare` break ties. */
void tpi_sort(void *items, size_t count, size_t item_bytes, tpi_compare compare,
              const void *context);

#endif
