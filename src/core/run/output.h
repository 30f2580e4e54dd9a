/* Where a report goes, and where it goes when that fails. */
#ifndef TPI_RUN_OUTPUT_H
#define TPI_RUN_OUTPUT_H

#include "core/run/job.h"
#include "tinyprof/run.h"

typedef struct tpi_occasion {
    const char *ended_by;
    bool complete;
    bool urgent;     /* we may be in a signal handler */
    bool collective; /* every rank is here */
    bool early;      /* the program goes on, so its open timers are no news */
    bool silent;     /* save the profile, but print no report */
    bool unasked;    /* of a local run (job.h), at a moment that its program did not choose */
} tpi_occasion;

static inline tpi_job_step tpi_step_of(const tpi_occasion *collective) {
    return collective->complete ? TPI_JOB_FINALIZE : TPI_JOB_FLUSH;
}

/* Forgets the previous run, and warns of files that cannot be written. */
void tpi_output_start(void);
/* False, and it has warned, if the timeline's file is one of the others. */
bool tpi_output_takes_timeline(void);
/* Takes a snapshot, saves it and prints it. Warns of any failure. The caller has the turn. */
tp_status tpi_output_report(const tpi_occasion *occasion);
/* For when the job's profile has been saved. Unless that is the `final` one, a rank's own file goes
 * only if nothing but a long wait made it. */
void tpi_output_remove_own_profile(bool final);
/* To standard output, or wherever tp_set_output sends that. Gives 0 or an errno value. */
int tpi_output_print(const char *text, size_t bytes, bool urgent);

#endif
