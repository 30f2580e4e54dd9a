/* The derived figures that are saved with a profile: imbalance, efficiency and the findings. */
#ifndef TPI_ANALYSIS_CONCLUDE_H
#define TPI_ANALYSIS_CONCLUDE_H

#include "core/profile/profile.h"

/* Adds them, unless the profile has them: a merge outdates them. Safe in a signal handler. If
 * memory runs out it gives false, and the profile stays usable, with fewer of them. */
bool tpi_conclude(tpi_profile *profile);

#endif
