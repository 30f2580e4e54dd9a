/* Reading TinyProfiler's tables out of an AMReX job log. */
#ifndef TPI_AMREX_LOG_LOG_H
#define TPI_AMREX_LOG_LOG_H

#include "core/profile/profile.h"
#include "tinyprof/status.h"

#include <stdio.h>

/* Scans `file` in bounded memory, and gives the last report. `name` is for messages. `out` need not
 * be initialised; after a failure it is empty and tp_last_error has the name and the cause. Only
 * TP_NOT_FOUND, for text with no sign of AMReX, leaves tp_last_error alone.
 *
 * meta.from_log is set, and `timers` repeats `flat` with every row at the top. An arena has `flat`
 * but no sites, and its peak is only that of its largest row. An excerpt sets meta.partial, and
 * meta.note tells of that and of the log's other runs. A report or a table that is left out gets a
 * warning on stderr. Each loss makes meta.complete false. */
tp_status tpi_log_read(FILE *file, const char *name, tpi_profile *out);

#endif
