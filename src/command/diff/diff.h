/* A comparison as text or JSON (docs/command.md). They append to `out`, and give false if memory
 * ran out. */
#ifndef TPI_DIFF_DIFF_H
#define TPI_DIFF_DIFF_H

#include "base/text.h"
#include "command/diff/compare.h"

/* `top` limits the rows of each ranking; 0 is all. */
bool tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour, tpi_text *out);

bool tpi_report_diff_json(const tpi_comparison *comparison, tpi_text *out);

#endif
