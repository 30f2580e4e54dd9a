/* Figures as short texts, in units that suit them. Safe in a signal handler. */
#ifndef TPI_TEXT_UNITS_H
#define TPI_TEXT_UNITS_H

#include <stdint.h>

/* ASCII. A unit is padded with blanks, so that the digits of a column line up. */
typedef struct tpi_cell {
    char text[16];
} tpi_cell;

/* What a report shows of any double: never negative, infinite or NaN. */
double tpi_figure(double value);
/* In per cent, from 0 to 100. */
double tpi_share(double part, double whole);

tpi_cell tpi_time_cell(double seconds);
tpi_cell tpi_bytes_cell(double bytes);
tpi_cell tpi_count_cell(uint64_t count);
tpi_cell tpi_share_cell(double share);
/* Empty if the rank is unknown. */
tpi_cell tpi_rank_cell(int rank);
/* The maximum over the mean; empty if that is undefined. */
tpi_cell tpi_imbalance_cell(double mean, double max);

/* Without its padding, for a sentence. */
tpi_cell tpi_trimmed(tpi_cell cell);

#endif
