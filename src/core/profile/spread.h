/* One figure over several threads or ranks. */
#ifndef TPI_PROFILE_SPREAD_H
#define TPI_PROFILE_SPREAD_H

#include <stdbool.h>

typedef struct tpi_spread {
    double min, avg, max;
    int max_rank;          /* the lowest rank that has `max` */
    unsigned measured : 1; /* all zeros is a figure that nobody measured */
    unsigned missing : 31; /* merged threads or ranks that did not measure it; never saved */
} tpi_spread;

static inline tpi_spread tpi_spread_of(double value, int rank) {
    return (tpi_spread){value, value, value, rank, true, 0};
}

#endif
