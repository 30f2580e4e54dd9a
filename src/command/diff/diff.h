/* A comparison as text or JSON (docs/command.md). Those that append to `out` give false if memory
 * ran out. */
#ifndef TPI_DIFF_DIFF_H
#define TPI_DIFF_DIFF_H

#include "base/text.h"
#include "command/diff/compare.h"

/* `top` limits the rows of each ranking; 0 is all. */
bool tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour, tpi_text *out);

/* `for_page` adds each derived change, and leaves out white space. */
bool tpi_report_diff_json(const tpi_comparison *comparison, bool for_page, tpi_text *out);

#endif
