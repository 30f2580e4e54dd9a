/* The sampled functions as the page's JSON. */
#ifndef TPI_HTML_FUNCTIONS_H
#define TPI_HTML_FUNCTIONS_H

#include "base/text.h"
#include "core/analysis/sheet.h"

/* Appends the fields "functions" and "leaves" of an Analysis (page/data.d.ts), each after a comma.
 * `timers` is the sheet of the tree. */
void tpi_put_functions(tpi_text *out, tpi_analysis *a, const tpi_sheet *timers);

#endif
