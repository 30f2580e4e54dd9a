/* Which small blocks of the heap are sampled. The bytes that a thread asks for are cut into
 * stretches, and one byte of each is marked at random. The block that gets that byte stands for the
 * whole stretch. So on average each block counts as its own size, however long the stretches are,
 * and the sum of all that a thread has asked for is right to one stretch.
 *
 * With stretches of 1,000 bytes and marks at 400 and 1,900, blocks of 300 bytes give two samples of
 * 1,000 bytes each: the second block, and the seventh. */
#ifndef TPI_ARENA_HEAP_PACE_H
#define TPI_ARENA_HEAP_PACE_H

#include <stddef.h>
#include <stdint.h>

/* Blocks from this size are counted one by one. */
enum { TPI_HEAP_EXACT = 64 << 10, TPI_HEAP_LONGEST_STRETCH = 512 << 10 };

/* One thread's. It starts as zeros. */
typedef struct tpi_heap_pace {
    int64_t left; /* before the mark. The add-on subtracts each block, and tells if it is below 0 */
    int64_t mark, end, length; /* of the stretch with the next mark */
    int64_t stamp, most_live;
    uint64_t dice;
} tpi_heap_pace;

/* What a block stands for. */
typedef struct tpi_heap_weight {
    size_t bytes, blocks;
} tpi_heap_weight;

/* All the bytes of the thread's small blocks so far. */
static inline int64_t tpi_heap_position(const tpi_heap_pace *pace) {
    return pace->mark - pace->left;
}

/* For the block of `bytes` that took `left` below 0, when the heap holds `live`. A thread's first
 * block may have no weight. */
tpi_heap_weight tpi_heap_weigh(tpi_heap_pace *pace, size_t bytes, int64_t live);

#endif
