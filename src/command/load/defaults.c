/* Values for the fields that a profile may lack. */
#include "base/compiler.h"
#include "command/load/fields.h"
#include "core/profile/bounds.h"
#include "core/profile/flatten.h"

static void fill(uint64_t *count, uint64_t value) {
    if (!*count)
        *count = value;
}

static void fill_flat(const tpi_flat *flat, uint64_t ranks) {
    for (tpi_timer *row = flat->rows; row && row < flat->rows + flat->count; row++) {
        fill(&row->max_calls, row->calls / ranks + (row->calls % ranks != 0));
        if (row->exclusive_error_seconds == 0)
            row->exclusive_error_seconds = row->error_seconds;
    }
}

/* Only the mean can be known, and only if no other thread has timers at the top. */
static void estimate_untimed(tpi_profile *profile) {
    tpi_meta *meta = &profile->meta;
    double seconds = meta->seconds.avg;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        if (timer->parent == TPI_NONE)
            seconds -= timer->inclusive.avg * (double)timer->ranks / (double)meta->ranks;
    }
    meta->untimed_seconds = tpi_spread_of(TPI_MAX(seconds, 0.0), meta->rank);
}

bool tpi_profile_fill_defaults(tpi_profile *profile, bool has_flat) {
    tpi_meta *meta = &profile->meta;
    tpi_profile_imply_seconds(profile);
    fill(&meta->ranks, 1);
    meta->job_ranks = TPI_MAX(meta->job_ranks, meta->ranks);
    if (meta->rank >= 0) {
        meta->job_ranks = TPI_MAX(meta->job_ranks, (uint64_t)meta->rank + 1);
        meta->ranks = 1;
    }
    uint64_t threads = meta->ranks;
    for (size_t i = 0; i < profile->timer_count; i++) {
        tpi_timer *timer = &profile->timers[i];
        if (timer->calls) {
            fill(&timer->threads, timer->ranks ? timer->ranks : meta->ranks);
            fill(&timer->ranks, TPI_MIN(timer->threads, meta->ranks));
        }
        threads = TPI_MAX(threads, timer->threads);
    }
    fill(&meta->threads, threads);
    tpi_profile_bound_exclusive(profile);
    fill_flat(&profile->flat, meta->ranks);
    for (size_t i = 0; i < profile->region_count; i++)
        fill_flat(&profile->regions[i].flat, meta->ranks);
    for (size_t i = 0; i < profile->communicator_count; i++) {
        tpi_communicator *c = &profile->communicators[i];
        fill(&c->ranks, TPI_MIN(c->size, meta->ranks));
        for (size_t j = 0; j < c->operation_count; j++)
            fill(&c->operations[j].ranks, TPI_MIN(c->ranks, c->operations[j].calls));
    }
    if (!meta->untimed_seconds.measured && !meta->from_log && !meta->partial)
        estimate_untimed(profile);
    /* The spreads of several threads do not add up by name. */
    if (!has_flat && threads == 1 && !tpi_profile_flatten(profile, profile->timers, meta->rank))
        return false;
    if (!meta->work_seconds.measured && meta->ranks == 1 && profile->communicator_count &&
        profile->flat.count && !meta->shortened)
        tpi_profile_find_work(profile);
    return true;
}
