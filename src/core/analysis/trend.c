#include "core/analysis/trend.h"

#include "base/sort.h"

#include <string.h>

enum { LEAST_IN_PART = 3 };

static int rising(const void *left, const void *right, const void *unused) {
    (void)unused;
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double tpi_median(tpi_inquiry *inquiry, const double *values, size_t first, size_t end) {
    size_t count = end - first;
    double *sorted = first < end ? TPI_NEW(&inquiry->scratch, double, count) : NULL;
    if (!sorted)
        return 0;
    memcpy(sorted, values + first, count * sizeof *sorted);
    tpi_sort(sorted, count, sizeof *sorted, rising, NULL);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

tpi_trend tpi_trend_of(tpi_inquiry *inquiry, const double *values) {
    const tpi_series *series = &inquiry->profile->series;
    tpi_trend trend = {.parts = tpi_is_cut(series) ? TPI_MOST_PARTS : TPI_MOST_PARTS / 2};
    if (series->count <= trend.parts * LEAST_IN_PART)
        return (tpi_trend){0};
    for (size_t part = 0; part < trend.parts; part++) {
        size_t first = 1 + (series->count - 1) * part / trend.parts;
        size_t end = 1 + (series->count - 1) * (part + 1) / trend.parts;
        trend.medians[part] = tpi_median(inquiry, values, first, end);
        for (size_t i = first; i < end; i++)
            trend.means[part] += values[i] / (double)(end - first);
    }
    return inquiry->scratch.failed ? (tpi_trend){0} : trend;
}

bool tpi_rises_steadily(const tpi_trend *trend) {
    double rise = tpi_trend_rise(trend);
    for (size_t part = 1; part < trend->parts; part++)
        if (3 * (trend->medians[part] - trend->medians[part - 1]) * (double)(trend->parts - 1) <
            rise)
            return false;
    return rise > 0;
}
