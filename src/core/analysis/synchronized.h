/* A run with a device. Where that is not synchronized, a timer has the time of its launches and of
 * its waits, whoever launched what it waits for. */
#ifndef TPI_ANALYSIS_SYNCHRONIZED_H
#define TPI_ANALYSIS_SYNCHRONIZED_H

#include "base/text.h"
#include "core/analysis/figure.h"

/* Whether that is so of all steps, or of all but the synchronized ones. */
static inline bool tpi_has_unsynchronized_steps(const tpi_profile *profile) {
    return profile->synchronization.has_device && !profile->synchronization.always;
}

static inline bool tpi_is_never_synchronized(const tpi_profile *profile) {
    return tpi_has_unsynchronized_steps(profile) && !profile->synchronization.steps;
}

/* How many of the run's steps each synchronized single step stands for; 0 if there is none. */
double tpi_synchronized_weight(const tpi_profile *profile);

/* A copy in which each timer has its synchronized times, if it has any. NULL if memory ran out. */
tpi_timer *tpi_timers_as_synchronized(tpi_pool *pool, const tpi_timer *timers, size_t count);

/* What a report says of the device; nothing if there is nothing to say. */
void tpi_put_synchronization(tpi_text *text, const tpi_profile *profile);

#endif
