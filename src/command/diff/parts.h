/* The steps of a comparison. Those that give nothing report through pool.failed. */
#ifndef TPI_DIFF_PARTS_H
#define TPI_DIFF_PARTS_H

#include "command/diff/compare.h"

/* For each side's timers, their rows in the comparison; TPI_NONE outside the subtree. */
typedef struct tpi_timer_rows {
    size_t *of[TPI_SIDES];
} tpi_timer_rows;

tp_status tpi_match_paths(tpi_comparison *c, tpi_timer_rows *rows);
tp_status tpi_match_names(tpi_comparison *c);

void tpi_compare_memory(tpi_comparison *c, const tpi_timer_rows *rows);
/* Parameters, labels and warnings. */
void tpi_compare_settings(tpi_comparison *c);

/* False for a log that shows several ranks but not how many. */
bool tpi_knows_ranks(const tpi_profile *run);

/* The row for (scope, name); a new one takes the number *count, which then grows. */
static inline size_t tpi_compare_row(tpi_comparison *c, tpi_index *index, size_t scope,
                                     const char *name, size_t *count) {
    size_t row = tpi_index_add(index, scope, name, *count);
    c->pool.failed |= row == TPI_NONE;
    *count += row == *count;
    return row;
}

#endif
