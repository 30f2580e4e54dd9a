/* One figure over several threads or ranks. */
#ifndef TPI_PROFILE_SPREAD_H
#define TPI_PROFILE_SPREAD_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_spread {
    double min, avg, max;
    int max_rank;          /* the lowest rank that has `max` */
    unsigned measured : 1; /* all zeros is a figure that nobody measured */
    unsigned missing : 31; /* merged threads or ranks that did not measure it; never saved */
} tpi_spread;

static inline tpi_spread tpi_spread_of(double value, int rank) {
    return (tpi_spread){value, value, value, rank, true, 0};
}

/* Whether it has the larger maximum. As unsigned, an unknown rank (-1) loses a tie. */
static inline bool tpi_spread_beats(const tpi_spread *spread, const tpi_spread *other) {
    return spread->max > other->max ||
           (spread->max == other->max && (unsigned)spread->max_rank < (unsigned)other->max_rank);
}

/* Each is over that many threads or ranks. One that did not measure it has no weight. */
static inline void tpi_spread_merge(tpi_spread *into, uint64_t count, const tpi_spread *other,
                                    uint64_t other_count) {
    uint64_t ours = into->measured ? count - into->missing : 0;
    uint64_t theirs = other->measured ? other_count - other->missing : 0;
    if (!ours && other->measured)
        *into = *other;
    into->missing = (count + other_count - ours - theirs) & INT32_MAX;
    if (!ours || !theirs)
        return;
    /* In this form, the mean of equal values is exact. */
    into->avg += (other->avg - into->avg) * ((double)theirs / ((double)ours + (double)theirs));
    into->min = into->min < other->min ? into->min : other->min;
    if (tpi_spread_beats(other, into)) {
        into->max = other->max;
        into->max_rank = other->max_rank;
    }
}

#endif
