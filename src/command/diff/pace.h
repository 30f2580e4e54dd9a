/* How much each timer grew, had both runs taken the same number of steps. */
#ifndef TPI_DIFF_PACE_H
#define TPI_DIFF_PACE_H

#include "command/diff/comparison.h"

/* In per cent, for each row of `timers`: of its inclusive time, or by name of its exclusive. It is
 * 0 where it may be only the error of estimates. NULL if the comparison's pool ran out. */
const double *tpi_growths_at_same_steps(tpi_comparison *c);

#endif
