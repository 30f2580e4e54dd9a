/* Where the process's threads may run, and how long they have waited for a CPU. A snapshot asks the
 * kernel about all that live, whether or not they have used a timer. Of the others it has only
 * those that did, and told it as they ended. The watcher is not the program's, and is left out. */
#ifndef TPI_TIMER_CENSUS_H
#define TPI_TIMER_CENSUS_H

#include "core/profile/profile.h"

void tpi_census_start_run(void);
void tpi_census_end_thread(void);

/* After the profile has its host and its seconds. It is safe in a signal handler if `urgent`, and
 * gives false if memory ran out. */
bool tpi_census_take(tpi_profile *profile, tpi_pool *scratch, bool urgent);

#endif
