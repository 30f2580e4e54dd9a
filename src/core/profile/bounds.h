/* The 95 % bounds of estimated times, and of what is worked out from them. */
#ifndef TPI_PROFILE_BOUNDS_H
#define TPI_PROFILE_BOUNDS_H

#include "core/profile/profile.h"

/* The bound on a sum or a difference. A sample that one timer gets is one that the others do not,
 * so their errors add up no faster than independent ones. Safe in a signal handler. */
double tpi_bounds_join(double first, double second);

/* Gives a bound on its exclusive time to each row of the tree that needs one and has none. */
void tpi_profile_bound_exclusive(tpi_profile *profile);

/* The largest bound on any of their times; 0 if all are exact. */
double tpi_largest_bound(const tpi_timer *timers, size_t count);

#endif
