/* Merging the per-rank files of one job. */
#ifndef TPI_CLI_REPORT_RANKS_H
#define TPI_CLI_REPORT_RANKS_H

#include "core/profile/profile.h"
#include "tinyprof/status.h"

/* Merges the newest run among the files, and names on stderr the ranks that are missing, repeated
 * or stale. `out` need not be initialised; after a failure it is empty, and tp_last_error is set.
 */
tp_status tpi_cli_read_ranks(char *const *paths, size_t count, tpi_profile *out);

#endif
