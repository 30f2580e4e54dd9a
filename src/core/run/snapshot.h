/* Gathering this process's snapshot from all the sources of data. */
#ifndef TPI_RUN_SNAPSHOT_H
#define TPI_RUN_SNAPSHOT_H

#include "core/profile/profile.h"

/* Later snapshots cover the time from now on. Both give that moment, in ticks. */
int64_t tpi_snapshots_start(void);
int64_t tpi_snapshots_since(void);

/* Both initialize `profile`, and give false if memory ran out. With `urgent` it is safe in a signal
 * handler. */
bool tpi_snapshot(tpi_profile *profile, bool urgent);
/* Only the open timers and the communicators. Always urgent. */
bool tpi_snapshot_status(tpi_profile *profile);

#endif
