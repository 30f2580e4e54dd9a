/* Figures as short texts, in units that suit them. Safe in a signal handler. */
#ifndef TPI_TEXT_UNITS_H
#define TPI_TEXT_UNITS_H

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

/* Without its padding, for a sentence. */
tpi_cell tpi_trimmed(tpi_cell cell);

#endif
