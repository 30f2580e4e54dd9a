/* The HTML report: one file that works offline. Its source is in page/. */
#ifndef TPI_HTML_HTML_H
#define TPI_HTML_HTML_H

#include "command/diff/diff.h"

/* A page is its head, one JSON object that holds no '<', and its tail. The object's "format" picks
 * the script that draws it, in page/main.js. */
void tpi_html_head(tpi_text *out);
void tpi_html_tail(tpi_text *out);

/* Both append the page to `out`, and mark it as failed if memory ran out. */
void tpi_report_html(const tpi_profile *profile, tpi_text *out);
void tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out);

#endif
