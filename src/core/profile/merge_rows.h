/* What the parts of a merge share: pairing the rows of two lists, and combining spreads. */
#ifndef TPI_PROFILE_MERGE_ROWS_H
#define TPI_PROFILE_MERGE_ROWS_H

#include "core/profile/profile.h"

typedef struct tpi_merger {
    tpi_pool *pool; /* of the profile that grows */
    tpi_pool scratch;
    uint64_t ranks, other_ranks;
    size_t *timers; /* the merged row of each of the other profile's timers */
    bool failed;
} tpi_merger;

/* How to merge lists of one type of row. */
typedef struct tpi_row_kind {
    size_t bytes;
    /* `row` starts as zeros if it is `fresh`. */
    void (*combine)(tpi_merger *merger, void *row, const void *other, bool fresh);
    /* If set, a row that the other list lacks is combined with this one. */
    const void *absent;
    /* If set, rows are told apart by the timer that is their first member, not by a name. */
    bool by_timer;
} tpi_row_kind;

/* Pairs rows by their first member. Gives `rows`, or a longer copy, and updates `count`. */
void *tpi_merge_rows(tpi_merger *merger, const tpi_row_kind *kind, void *rows, size_t *count,
                     const void *others, size_t other_count);

/* A copy that the merged profile owns; "" if memory ran out. */
const char *tpi_merge_string(tpi_merger *merger, const char *string);
/* Likewise, with room for `count` items of which `used` are copied; NULL if memory ran out. */
void *tpi_merge_array(tpi_merger *merger, const void *items, size_t used, size_t count,
                      size_t bytes);

/* The weights are how many threads or ranks each spread is over. One of weight 0 is ignored. */
void tpi_merge_spread(tpi_spread *into, uint64_t weight, const tpi_spread *other,
                      uint64_t other_weight);

static inline size_t tpi_merged_timer(const tpi_merger *merger, size_t other_timer) {
    return other_timer == TPI_NONE ? TPI_NONE : merger->timers[other_timer];
}

/* The parts that have files of their own. */
void tpi_merge_run(tpi_merger *merger, tpi_profile *into, const tpi_profile *other);
void tpi_merge_communicators(tpi_merger *merger, tpi_profile *into, const tpi_profile *other);

#endif
