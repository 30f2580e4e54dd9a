/* Comparing two runs. */
#ifndef TPI_DIFF_COMPARE_H
#define TPI_DIFF_COMPARE_H

#include "command/diff/comparison.h"

/* Release `out` whatever the result. A failure sets tp_last_error. */
tp_status tpi_compare_runs(const tpi_compare_options *options, tpi_comparison *out);
void tpi_comparison_release(tpi_comparison *comparison);

/* The names from the top down to `timer`, which may be TPI_NONE. Gives how many. */
size_t tpi_comparison_path(const tpi_comparison *comparison, size_t timer,
                           const char *names[TPI_MAX_DEPTH]);

#endif
