/* Making a snapshot and its texts in whatever memory is left. */
#ifndef TPI_RUN_RENDER_H
#define TPI_RUN_RENDER_H

#include "core/text/report.h"

/* Only a shortened one is sure to fit in the reserve, which then stays open for its delivery. */
bool tpi_snapshot_that_fits(tpi_profile *profile, bool urgent);

/* Gives the report, or with no `options` the saved profile. */
bool tpi_render(const tpi_profile *profile, const tpi_report_options *options, tpi_text *text);
/* For a profile that was too large: the same, of a new and shortened snapshot of this rank. */
bool tpi_render_shortened(const tpi_profile *profile, const tpi_report_options *options,
                          tpi_text *text);

#endif
