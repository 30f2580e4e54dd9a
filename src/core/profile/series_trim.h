/* Bounding a series. Safe in a signal handler. */
#ifndef TPI_PROFILE_SERIES_TRIM_H
#define TPI_PROFILE_SERIES_TRIM_H

#include "core/profile/profile.h"

/* Keeps the largest timers and arenas, and puts the timers in the order of their rows. If memory
 * runs out, it keeps none and gives false. */
bool tpi_series_trim(const tpi_profile *profile, tpi_series *series);

#endif
