/* The tables of a diff's text. */
#ifndef TPI_DIFF_TABLES_H
#define TPI_DIFF_TABLES_H

#include "command/diff/compare.h"
#include "core/text/table.h"

typedef struct tpi_diff_page {
    const tpi_comparison *comparison;
    size_t top;
    bool colour;
    tpi_text *out;
} tpi_diff_page;

/* "+1.20 s " or "-3 B  "; empty if there is no change. */
tpi_cell tpi_change_cell(const tpi_change *change, tpi_unit unit);
/* "+12.5%", or "x41" for a large factor; empty if there is none. */
tpi_cell tpi_growth_cell(const tpi_change *change);

/* The rankings of timers and memory. */
void tpi_write_rankings(const tpi_diff_page *page);
/* The timers that are over the gate's limit. */
void tpi_write_failures(const tpi_diff_page *page);

#endif
