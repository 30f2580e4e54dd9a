/* The HTML report: one file that works offline. Its source is in page/. */
#ifndef TPI_HTML_HTML_H
#define TPI_HTML_HTML_H

#include "base/text.h"
#include "command/diff/compare.h"
#include "core/profile/profile.h"

/* Both append the page to `out`. False: out of memory. */
bool tpi_report_html(const tpi_profile *profile, tpi_text *out);
bool tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out);

#endif
