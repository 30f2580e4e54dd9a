/* Folded stacks, for flame graph tools: "main;step;solve 1870000000". */
#ifndef TPI_EXPORT_FOLDED_H
#define TPI_EXPORT_FOLDED_H

#include "base/text.h"
#include "core/analysis/select.h"

/* A line's count is its exclusive time in nanoseconds, summed over threads and ranks. So that
 * widths stay true, a timer at the options' depth takes its descendants' time, and the filter keeps
 * every stack that passes through a match. False if memory ran out. */
bool tpi_report_folded(const tpi_profile *profile, const tpi_report_options *options,
                       tpi_text *out);

#endif
