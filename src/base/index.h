/* A map from (scope, name) to a number, such as (parent, timer name) to a row.
 * Safe in a signal handler. Not locked. */
#ifndef TPI_BASE_INDEX_H
#define TPI_BASE_INDEX_H

#include <stddef.h>
#include <stdint.h>

#define TPI_NONE SIZE_MAX

/* All zeros is empty. Names are not copied: they must outlive the index. */
typedef struct tpi_index {
    struct tpi_index_entry *entries;
    size_t capacity;
    size_t count;
} tpi_index;

/* Gives TPI_NONE if absent. */
size_t tpi_index_find(const tpi_index *index, size_t scope, const char *name);
/* Gives the value that is there, or else stores and gives `value`. TPI_NONE: out of memory. */
size_t tpi_index_add(tpi_index *index, size_t scope, const char *name, size_t value);
void tpi_index_release(tpi_index *index);

#endif
