/* The HTML report: one file that works offline. Its source is in page/. */
#ifndef TPI_REPORT_HTML_HTML_H
#define TPI_REPORT_HTML_HTML_H

#include "base/text.h"
#include "profile/compare/compare.h"
#include "profile/profile.h"

/* Both append the page to `out`. False: out of memory. */
bool tpi_report_html(const tpi_profile *profile, tpi_text *out);
bool tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out);

#endif
