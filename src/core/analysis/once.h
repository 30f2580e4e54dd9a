/* What happens once in a run of many steps is no habit of the program's: it may be a warm-up, or a
 * stall from outside. */
#ifndef TPI_ANALYSIS_ONCE_H
#define TPI_ANALYSIS_ONCE_H

#include "core/analysis/inquiry.h"

/* Whether a delay of so many seconds, which happened once, is to be left out of other findings.
 * Call it after the slow steps have been found. */
bool tpi_is_excused(const tpi_inquiry *inquiry, double seconds);

/* What the mean rank lost in ways that happen once. */
typedef struct tpi_lost_once {
    double at_start, at_end; /* to imbalance, up to the end of step 1 and after the last step */
    double imbalance, communication; /* the parts that are excused */
} tpi_lost_once;

tpi_lost_once tpi_weigh_lost_once(tpi_inquiry *inquiry);

#endif
