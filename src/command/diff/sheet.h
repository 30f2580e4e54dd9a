/* What the sections of a diff's text share. */
#ifndef TPI_DIFF_SHEET_H
#define TPI_DIFF_SHEET_H

#include "command/diff/compare.h"
#include "core/text/table.h"

typedef struct tpi_sheet {
    const tpi_comparison *comparison;
    size_t top;
    bool colour;
    tpi_text *out;
} tpi_sheet;

/* "+1.20 s " or "-3 B  ". `cell` formats the size; empty if there is no change. */
tpi_cell tpi_change_cell(double before, double after, tpi_cell (*cell)(double));
/* "+12.5%", or "x41" for a large factor; empty if `before` is 0. */
tpi_cell tpi_growth_cell(double before, double after);

/* The rankings of timers and memory. */
void tpi_write_rankings(const tpi_sheet *sheet);
/* The timers that are over the gate's limit. */
void tpi_write_failures(const tpi_sheet *sheet);

#endif
