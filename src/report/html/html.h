/* The HTML report: one file that works offline. */
#ifndef TPI_REPORT_HTML_HTML_H
#define TPI_REPORT_HTML_HTML_H

#include "base/text.h"
#include "profile/profile.h"

/* Appends the page to `out`. False: out of memory. */
bool tpi_report_html(const tpi_profile *profile, tpi_text *out);

#endif
