/* A set of addresses, kept as ranges that do not touch. Each call takes logarithmic time for each
 * range that it meets. Not locked. */
#ifndef TPI_ARENA_RANGES_H
#define TPI_ARENA_RANGES_H

#include "base/memory.h"

#include <stdint.h>

/* `end` is not in it. A search that finds nothing gives all zeros. */
typedef struct tpi_range {
    uintptr_t start, end;
} tpi_range;

/* All zeros is empty. */
typedef struct tpi_ranges {
    struct tpi_range_node *root, *spare;
    size_t bytes;
} tpi_ranges;

/* Call it before each addition or removal, which then cannot fail. False: out of memory. */
bool tpi_ranges_prepare(tpi_ranges *set, tpi_pool *pool);
/* None of `range` may be in the set. */
void tpi_ranges_add(tpi_ranges *set, tpi_range range);
/* Gives how much of `range` was in the set. */
size_t tpi_ranges_remove(tpi_ranges *set, tpi_range range);

/* The range that holds `address`, or else the next above it. */
tpi_range tpi_ranges_from(const tpi_ranges *set, uintptr_t address);
bool tpi_ranges_cover(const tpi_ranges *set, tpi_range range);
/* The lowest part of `within` that is not in the set. */
tpi_range tpi_ranges_gap(const tpi_ranges *set, tpi_range within);
/* The lowest range of at least `bytes` that starts at `from` or above. */
tpi_range tpi_ranges_fit(const tpi_ranges *set, size_t bytes, uintptr_t from);
tpi_range tpi_ranges_largest(const tpi_ranges *set);
tpi_range tpi_ranges_highest(const tpi_ranges *set);

#endif
