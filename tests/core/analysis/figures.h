/* Made-up snapshots, and checks of the lines that the analysis makes of them. */
#ifndef TESTS_ANALYSIS_FIGURES_H
#define TESTS_ANALYSIS_FIGURES_H

#include "core/analysis/analysis.h"
#include "support/test.h"

#define SPREAD(min, avg, max, rank)                                                                \
    { min, avg, max, rank, true, 0 }
#define ONE(value) SPREAD(value, value, value, 0)
#define SET(list, count, rows) ((list) = (rows), (count) = TPI_COUNT(rows))

#define assert_figure(line, column, value)                                                         \
    ck_assert_double_eq_tol((line).of[TPI_COL_##column], value, 1e-9)
#define assert_absent(line, column) assert_figure(line, column, TPI_ABSENT)

static tpi_profile profile;

/* A run of 100 seconds. */
static inline void start(uint64_t ranks) {
    tpi_profile_init(&profile);
    profile.meta.ranks = profile.meta.threads = ranks;
    profile.meta.seconds = (tpi_spread)SPREAD(80, 90, 100, 0);
}

static inline tpi_analysis *analysis(double threshold) {
    static tpi_analysis a;
    ck_assert(tpi_analysis_begin(&a, &profile, &(tpi_report_options){.threshold = threshold}));
    return &a;
}

#endif
