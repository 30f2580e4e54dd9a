/* Gathering this process's snapshot from all the sources of data. */
#ifndef TPI_RUN_SNAPSHOT_H
#define TPI_RUN_SNAPSHOT_H

#include "core/profile/profile.h"

/* Later snapshots cover the time from now on. Both give that moment, in ticks. */
int64_t tpi_snapshots_start(void);
int64_t tpi_snapshots_since(void);
/* Or they cover the whole process, for a plain run. */
void tpi_snapshots_start_plain(void);

/* These initialize `profile`, and give false if memory ran out. With `urgent` it is safe in a
 * signal handler. */
bool tpi_snapshot(tpi_profile *profile, bool urgent);
/* At a `brevity` of 0 it is whole. Each next one holds less, and needs less memory. */
enum { TPI_BREVITIES = 4 };
bool tpi_snapshot_brief(tpi_profile *profile, bool urgent, int brevity);
/* Only the open timers and the communicators. Always urgent. */
bool tpi_snapshot_status(tpi_profile *profile);

#endif
