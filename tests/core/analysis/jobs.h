/* Made-up runs whose true story is known, as the snapshots that they would leave. */
#ifndef TESTS_ANALYSIS_JOBS_H
#define TESTS_ANALYSIS_JOBS_H

#include "base/compiler.h"
#include "core/profile/profile.h"

/* step/{push, halo/MPI_Waitall, solve, MPI_Allreduce}, and then "output" after the last step. */
enum { STEP, PUSH, HALO, WAITALL, SOLVE, ALLREDUCE, OUTPUT, TIMERS };

typedef struct job_story {
    int ranks, steps;
    /* A rank's seconds in PUSH, WAITALL, SOLVE or OUTPUT; the last is asked for with step 0. Each
     * step ends in the reduction, where all wait for the slowest. */
    double (*seconds)(int rank, int step, int timer);
    double (*queued)(int rank, int step); /* optional */
    int kept_one_in;                      /* of the steps after the first; 0 keeps all */
} job_story;

/* Four ranks share a host. The profile is concluded. */
void run_job(tpi_profile *profile, job_story story);

/* One process, with `steps` in stretches of `width`. They take `seconds` in SOLVE, and 1 ms in
 * PUSH. The profile is not concluded. */
void run_steps(tpi_profile *profile, int steps, int width, double (*seconds)(int step));

/* The first of that kind, or NULL. */
const tpi_finding *finding_of(const tpi_profile *profile, const char *kind);

#endif
