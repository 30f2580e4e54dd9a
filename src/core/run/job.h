/* The seam between a run and the add-on that joins processes into one job.
 * Unless marked, calls are collective, and the caller has the turn. */
#ifndef TPI_RUN_JOB_H
#define TPI_RUN_JOB_H

#include "base/error.h"
#include "base/text.h"
#include "core/profile/profile.h"
#include "tinyprof/params.h"

typedef struct tpi_verdict {
    tp_status status;
    int rank;       /* whose status and message these are */
    bool measuring; /* so that more reports will follow */
    char message[TPI_MESSAGE_BYTES];
} tpi_verdict;

/* What the add-on supplies. None of it may leave another rank waiting, whatever fails here. */
typedef struct tpi_job {
    /* Gives false if the ranks cannot talk yet, or any more; then it gives what it knows. */
    bool (*join)(int *rank, int *ranks);
    /* Appends rank 0's text to the other ranks' empty one. */
    void (*broadcast)(tpi_text *text);
    /* Leaves the whole job's profile on rank 0. A rank with nothing to give has meta.ranks 0.
     * False if a part was lost on this rank. */
    bool (*merge)(tpi_profile *profile);
    /* Gives every rank the lowest failing rank's verdict; `measuring` if any rank is. */
    void (*agree)(tpi_verdict *verdict);

    /* The rest is not collective. */

    /* A run has started, with the monitor on or off. */
    void (*start)(bool monitor);
    /* Safe in a forked child. */
    void (*stop)(void);
    /* Adds this rank's communicators. With `urgent` it is safe in a signal handler. */
    void (*capture)(tpi_profile *profile, bool urgent);
} tpi_job;

/* job.c: the runtime's side. In a lone process none of it talks to anyone. */

/* Not collective. */
void tpi_job_attach(const tpi_job *job);
/* Joins, and loads the parameters: files come from rank 0. Gives this rank's status. */
tp_status tpi_job_load(tp_params *params, int argc, char **argv);
/* These three give the job's status, and set tp_last_error if that is a failure. */
tp_status tpi_job_started(tp_status status);
tp_status tpi_job_agree(tp_status status, bool goes_on);
/* The latest of them again. Not collective. */
tp_status tpi_job_status(void);
/* For a run that began before the ranks could talk, or that moves to other ranks. */
void tpi_job_rejoin(void);
/* Takes part in a report without giving anything. */
void tpi_job_stand_by(void);
/* Neither is collective. */
void tpi_job_stop(void);
void tpi_job_enter_child(void);

#endif
