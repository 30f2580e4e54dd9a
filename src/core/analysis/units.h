/* Figures as short texts, in units that suit them. Safe in a signal handler. */
#ifndef TPI_ANALYSIS_UNITS_H
#define TPI_ANALYSIS_UNITS_H

#include "core/profile/metric.h"

/* ASCII. A unit is padded with blanks, so that the digits of a column line up. */
typedef struct tpi_cell {
    char text[16];
} tpi_cell;

/* Empty if the figure is absent. */
tpi_cell tpi_cell_in(tpi_unit unit, double figure);
tpi_cell tpi_time_cell(double seconds);
tpi_cell tpi_bytes_cell(double bytes);
tpi_cell tpi_count_cell(double count);

/* With the mark of an estimate, if it is one. */
tpi_cell tpi_marked(tpi_cell cell, bool is_estimate);
/* Ends the line that explains the mark. */
#define TPI_HOW_TO_BE_EXACT "tiny_profiler.max_overhead=0 times every call."

/* Without its padding, for a sentence. */
tpi_cell tpi_trimmed(tpi_cell cell);

#endif
