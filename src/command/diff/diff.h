/* Comparing two runs, and the result as text or JSON (docs/command.md). Both append to `out`, and
 * mark it as failed if memory ran out. */
#ifndef TPI_DIFF_DIFF_H
#define TPI_DIFF_DIFF_H

#include "base/text.h"
#include "command/diff/comparison.h"

/* All that it allocates is in out->pool, whatever the result. A failure sets tp_last_error. */
tp_status tpi_compare_runs(const tpi_compare_options *options, tpi_comparison *out);

/* `top` limits the rows of each ranking; 0 is all. */
void tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour, tpi_text *out);

/* `for_page` adds each derived change, and leaves out white space. */
void tpi_report_diff_json(const tpi_comparison *c, bool for_page, tpi_text *out);

#endif
