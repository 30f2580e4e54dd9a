/* The series' part in tpi_profile_merge. Safe in a signal handler. */
#ifndef TPI_PROFILE_SERIES_MERGE_H
#define TPI_PROFILE_SERIES_MERGE_H

#include "core/profile/profile.h"

/* What the merge needs of one profile, from before its other parts were merged. */
typedef struct tpi_series_side {
    tpi_series series;
    uint64_t ranks;
    bool complete;
    tpi_spread *totals; /* each timer's, over all of its ranks */
    size_t timer_count;
    const size_t *rows; /* each timer's row in the merged profile; NULL if it is the same */
} tpi_series_side;

/* False if memory ran out. */
bool tpi_series_side_of(const tpi_profile *profile, tpi_pool *scratch, tpi_series_side *side);

/* Replaces the series of `into`, whose timers are merged. If memory runs out, it has none. */
bool tpi_series_merge(tpi_profile *into, const tpi_series_side sides[2], tpi_pool *scratch);

#endif
