/* The text reports (docs/report.md). Safe in a signal handler. They append to `out`, and give false
 * if memory ran out. */
#ifndef TPI_TEXT_REPORT_H
#define TPI_TEXT_REPORT_H

#include "base/text.h"
#include "core/analysis/select.h"

/* The header line, then AMReX's tables, then the tree. Only with the tables do AMReX's two empty
 * lines come before the header. */
bool tpi_report_text(const tpi_profile *profile, const tpi_report_options *options, tpi_text *out);

/* The timers open on each thread and each communicator's latest operations, to diagnose a hang. */
bool tpi_report_status(const tpi_profile *profile, tpi_text *out);

#endif
