/* The analysis's sheets as the page's JSON. */
#ifndef TPI_HTML_SHEET_H
#define TPI_HTML_SHEET_H

#include "base/text.h"
#include "core/analysis/sheet.h"

/* Appends `start`, and then a list of Line (page/data.d.ts). */
void tpi_put_sheet(tpi_text *out, const char *start, tpi_sheet sheet);
/* Appends a comma and a field, unless the figure is absent. */
void tpi_put_figure(tpi_text *out, const char *key, double figure);
/* Appends the fields of a Metric. */
void tpi_put_metric(tpi_text *out, int metric);

#endif
