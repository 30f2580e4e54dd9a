/* What only the page of a diff needs. */
#ifndef TPI_HTML_CHANGES_H
#define TPI_HTML_CHANGES_H

#include "base/text.h"
#include "command/diff/comparison.h"

/* Appends a DiffAnalysis (page/data.d.ts). */
void tpi_put_changes(tpi_text *out, const tpi_comparison *comparison);

#endif
