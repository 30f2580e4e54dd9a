/* What the files of this folder share. They mark the sum's pool if memory runs out. */
#ifndef TPI_SUM_PARTS_H
#define TPI_SUM_PARTS_H

#include "core/profile/profile.h"

typedef struct tpi_summand {
    tpi_profile *job;
    size_t *rows;          /* the sum's row of each of its timers */
    uint64_t steps_before; /* in the earlier jobs */
} tpi_summand;

static inline size_t tpi_summed_row(const tpi_summand *part, size_t timer) {
    return timer == TPI_NONE ? TPI_NONE : part->rows[timer];
}

/* One figure after another. A job does not say which rank had which, so the least and the most
 * are each job's own, added up. */
void tpi_add_spread(tpi_spread *into, const tpi_spread *later);

/* Adds the fields that the schema lists, and fills `rows`. */
void tpi_add_job(tpi_profile *sum, tpi_summand *part, bool is_first);

/* Gives whether the sum has every step of every job, and their single steps if any had those. */
bool tpi_join_series(tpi_profile *sum, const tpi_summand *parts, size_t count);

/* With `is_one_run`, the sum can be analysed as a run can. */
void tpi_conclude_sum(tpi_profile *sum, const tpi_summand *parts, size_t count, bool is_one_run);

#endif
