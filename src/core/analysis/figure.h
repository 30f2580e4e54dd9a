/* The arithmetic that all reports share. Like all of this folder, it is safe in a signal handler.
 */
#ifndef TPI_ANALYSIS_FIGURE_H
#define TPI_ANALYSIS_FIGURE_H

#include "base/compiler.h"
#include "core/profile/profile.h"

/* In place of a figure that was not measured, or has no meaning. No other is negative. */
#define TPI_ABSENT (-1.0)
/* As a divisor, it keeps every quotient of two figures finite. */
#define TPI_SMALLEST_FIGURE (1 / TPI_LARGEST_FIGURE)

/* What a report shows of any double: never negative, infinite or NaN. */
static inline double tpi_figure(double value) {
    return __builtin_isnan(value) || value < TPI_SMALLEST_FIGURE
               ? 0
               : TPI_MIN(value, TPI_LARGEST_FIGURE);
}

static inline double tpi_mean(const tpi_spread *spread) {
    return spread->measured ? tpi_figure(spread->avg) : TPI_ABSENT;
}

static inline double tpi_most(const tpi_spread *spread) {
    return spread->measured ? tpi_figure(spread->max) : TPI_ABSENT;
}

/* For a member of a struct that has `lacks`. */
#define TPI_KNOWN(row, member) (TPI_LACKS(row, member) ? TPI_ABSENT : (double)(row)->member)

/* Absent only if both are. */
static inline double tpi_plus(double sum, double part) {
    return sum < 0 && part < 0 ? TPI_ABSENT : tpi_figure(sum) + tpi_figure(part);
}

static inline double tpi_quotient(double part, double whole) {
    return part >= 0 && whole > 0 ? part / TPI_MAX(whole, TPI_SMALLEST_FIGURE) : TPI_ABSENT;
}

/* In per cent, from 0 to 100. */
static inline double tpi_share(double part, double whole) {
    double most = TPI_MAX(tpi_figure(whole), TPI_MAX(tpi_figure(part), TPI_SMALLEST_FIGURE));
    return part < 0 ? TPI_ABSENT : 100 * tpi_figure(part) / most;
}

/* A metric of the timer, added up over its threads. */
static inline double tpi_all_threads(const tpi_timer *timer, int metric) {
    return tpi_figure(timer->metrics[metric].avg) * (double)timer->threads;
}

/* Whether its further metrics leave out some of its calls, or a part of one. */
static inline bool tpi_is_partly_measured(const tpi_timer *timer) {
    return timer->measured_calls && (timer->measured_calls < timer->calls ||
                                     timer->metrics[TPI_MEASURED].avg < 0.9 * timer->inclusive.avg);
}

#endif
