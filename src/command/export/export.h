/* A profile for other tools. Both append to `out`, and mark it as failed if memory ran out. */
#ifndef TPI_EXPORT_EXPORT_H
#define TPI_EXPORT_EXPORT_H

#include "base/text.h"
#include "core/analysis/select.h"

typedef enum tpi_csv_table {
    TPI_CSV_TIMERS,
    TPI_CSV_FLAT,
    TPI_CSV_MEMORY,
    TPI_CSV_COMMUNICATORS
} tpi_csv_table;

/* Timers are in the tree's order, and none is folded. */
void tpi_report_csv(const tpi_profile *profile, tpi_csv_table table, tpi_report_sort sort,
                    tpi_text *out);

/* A line's count is its exclusive time in nanoseconds, summed over threads and ranks. So that
 * widths stay true, a timer at the options' depth takes its descendants' time, and the filter keeps
 * every stack that passes through a match. Gives whether any count is an estimate. */
bool tpi_report_folded(const tpi_profile *profile, const tpi_report_options *options,
                       tpi_text *out);

#endif
