/* A hang in a few lines, however many ranks there are. */
#ifndef TPI_ANALYSIS_HANG_WORDS_H
#define TPI_ANALYSIS_HANG_WORDS_H

#include "base/text.h"
#include "core/analysis/blame.h"

/* Newlines part the lines. Names are as the program gave them, but for their own newlines. */
void tpi_put_blame(tpi_text *text, const tpi_wait_graph *graph, const tpi_suspicion *blame);

#endif
