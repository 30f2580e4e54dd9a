/* Recording a run's series. The timers tell it of steps, and of time that passes. */
#ifndef TPI_SERIES_RECORDER_H
#define TPI_SERIES_RECORDER_H

#include "core/timer/tare.h"
#include "core/timer/timer.h"

/* On the main thread, once the run's clock has started. `has_peers` says whether the job has
 * several ranks, which may be known only later. */
void tpi_series_start(bool has_memory, bool (*has_peers)(void));
/* Safe in a forked child. */
void tpi_series_stop(void);
/* After the timers have had this change. */
void tpi_series_follow(tpi_tare_event change);

/* A collective of all ranks has ended at this tick. */
void tpi_series_cut(int64_t now);

/* After the timers' capture. Safe in a signal handler if it is urgent. False: out of memory. */
bool tpi_series_capture(tpi_capture *capture);

#endif
