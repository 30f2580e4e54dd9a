/* A job whose ranks run one after the other in this process, on the fake clock. */
#ifndef TESTS_SERIES_RANKS_H
#define TESTS_SERIES_RANKS_H

#include "base/text.h"
#include "support/run.h"

#define assert_about_ms(seconds, ms)                                                               \
    ck_assert_double_eq_tol(1e3 * (seconds), ms, 1e-3 * (ms) + 1e-3)

void spend(const char *timer, double milliseconds);

/* MPI calls count as timed, and the host is "node" and the rank. */
void start_rank(int rank, int ranks);
/* Ends the run. Its snapshot has been through the wire, and lasts until the test ends. */
tpi_profile *end_rank(bool complete);
/* A new profile: all of them merged, in this order. */
tpi_profile *merged(tpi_profile *const *ranks, size_t count);
/* Runs `program` on each rank, and merges them. */
tpi_profile *run_job(int ranks, void (*program)(int rank));
/* A new profile, by way of the saved form. */
tpi_profile *reloaded(const tpi_profile *profile);

size_t row_at(const tpi_profile *profile, const char *path);
/* These give NULL if it is absent. */
const tpi_spread *track_at(const tpi_profile *profile, const char *path);
const tpi_single_timer *single_timer_at(const tpi_profile *profile, const char *path);
const tpi_stretch *stretch_with(const tpi_profile *profile, uint64_t step);

/* The sum of the single steps' maxima over that of their means. */
double imbalance_at(const tpi_profile *profile, const char *path);
/* Every step is in one stretch, all is within its bounds, and timers follow their parents. */
void assert_whole(const tpi_profile *profile, uint64_t steps, const char *cut);

#endif
