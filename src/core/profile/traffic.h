/* Who sends to whom, and the sizes of what MPI's operations move. Safe in a signal handler. */
#ifndef TPI_PROFILE_TRAFFIC_H
#define TPI_PROFILE_TRAFFIC_H

#include "base/memory.h"

#include <stdint.h>

/* The most links in one rank's snapshot, and in a merged one. */
enum { TPI_RANK_LINKS = 256, TPI_JOB_LINKS = 4096 };

/* The point-to-point messages from one block of ranks to another. Each goes by its first rank. */
typedef struct tpi_link {
    uint64_t from, to;
    uint64_t messages, bytes;
} tpi_link;

/* What an operation moved in sizes from `least_bytes`, a power of two or 0, to under twice that. */
typedef struct tpi_size_bin {
    const char *operation;
    uint64_t least_bytes;
    uint64_t count, bytes;
} tpi_size_bin;

/* Where the links would be too many, ranks are taken together in *blocks*. With blocks of 4, the
 * links 5 -> 9 and 6 -> 11 add up to one, 4 -> 8. */
typedef struct tpi_traffic {
    uint64_t block_ranks; /* 0 if there are no links */
    tpi_link *links;      /* by `from`, then `to` */
    size_t link_count;
    uint64_t outside_messages, outside_bytes; /* to processes that are no ranks of the job */
    tpi_size_bin *sizes;                      /* by operation, then size */
    size_t size_count;
    size_t link_room, size_room; /* that a merge has set aside; never saved */
} tpi_traffic;

/* Doubles the blocks until at most `most` links are left, and puts those in order. */
void tpi_traffic_fit(tpi_traffic *traffic, size_t most);
/* Puts the bins in order, and adds up those that are alike. */
void tpi_traffic_order_sizes(tpi_traffic *traffic);

/* Associative. What it adds goes into `pool`, which is marked if memory runs out. */
void tpi_traffic_merge(tpi_traffic *into, const tpi_traffic *other, tpi_pool *pool);

#endif
