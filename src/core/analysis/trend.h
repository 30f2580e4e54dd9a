/* How a figure moves over a run, whatever a few of its stretches do. */
#ifndef TPI_ANALYSIS_TREND_H
#define TPI_ANALYSIS_TREND_H

#include "core/analysis/inquiry.h"

enum { TPI_MOST_PARTS = 8 };

/* The stretches after the first, which holds the start-up, in equal parts. Cuts can differ in kind
 * from one part of a program to the next, so they get twice as many parts to agree. */
typedef struct tpi_trend {
    size_t parts; /* 0 if the run is too short to have a trend */
    double medians[TPI_MOST_PARTS], means[TPI_MOST_PARTS];
} tpi_trend;

/* `values` has one for each stretch. */
tpi_trend tpi_trend_of(tpi_inquiry *inquiry, const double *values);
/* The median of `values` from `first` to before `end`. */
double tpi_median(tpi_inquiry *inquiry, const double *values, size_t first, size_t end);

static inline double tpi_trend_rise(const tpi_trend *trend) {
    return trend->parts ? trend->medians[trend->parts - 1] - trend->medians[0] : 0;
}

/* Whether each part adds at least a third of its share of the rise. */
bool tpi_rises_steadily(const tpi_trend *trend);

static inline double tpi_steps_in(const tpi_stretch *stretch) {
    return (double)(stretch->last_step - TPI_MIN(stretch->first_step, stretch->last_step)) + 1;
}

static inline bool tpi_is_cut(const tpi_series *series) {
    return series->count && *series->stretches[0].cut;
}

#endif
