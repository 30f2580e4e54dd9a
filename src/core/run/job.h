/* The seam between a run and the add-on that joins processes into one job.
 * Unless marked, calls are collective, and the caller has the turn. */
#ifndef TPI_RUN_JOB_H
#define TPI_RUN_JOB_H

#include "base/error.h"
#include "base/text.h"
#include "core/profile/profile.h"

typedef struct tpi_verdict {
    tp_status status;
    int rank;       /* whose status and message these are */
    bool measuring; /* so that more reports will follow */
    char message[TPI_MESSAGE_BYTES];
} tpi_verdict;

/* What a rank has come for. When ranks differ, they all take the step that stands first here, and
 * those that wanted another meet again. Say rank 0 flushes and then finalizes, while rank 1 goes
 * straight to MPI_Finalize: rank 1 wants FINALIZE twice, and gets FLUSH the first time. Both then
 * want NOTHING, and part. */
typedef enum tpi_job_step {
    TPI_JOB_START,
    TPI_JOB_FLUSH,
    TPI_JOB_FINALIZE,
    TPI_JOB_NOTHING
} tpi_job_step;

/* What the add-on knows of this process. */
typedef struct tpi_seat {
    int rank, ranks;
    bool has_team; /* it can talk to the ranks that are profiled with it */
    bool has_all;  /* and no rank is missing from them */
    bool is_first; /* of those, or of the job */
    /* Some rank's program does not link the add-on, and so expects no call of ours to wait for
     * another rank. The team meets only in MPI_Finalize. */
    bool is_local;
    bool is_spawned;       /* by a job that may have the same settings */
    uint64_t token;        /* the same on all of a team, and in no other; or 0 */
    const char *why_alone; /* if the user should be told */
} tpi_seat;

/* What the add-on supplies. None of it may leave another rank waiting, whatever fails here. */
typedef struct tpi_job {
    /* Changes what it knows of. There is no team before MPI runs, or after. */
    void (*join)(tpi_seat *seat);
    /* Every step opens with a meeting. `arrive` does not wait; ask `have_met` until it is true. The
     * step's leader is the lowest rank that starts, or for a report the lowest that measures. */
    void (*arrive)(tpi_job_step wanted, bool measuring);
    bool (*have_met)(tpi_job_step *step, bool *leads);
    /* Appends the leader's text to the other ranks' empty one. */
    void (*broadcast)(tpi_text *text);
    /* Leaves the whole job's profile on the leader. A rank with nothing to give has meta.ranks 0.
     * False if a part was lost on this rank. */
    bool (*merge)(tpi_profile *profile);
    /* Gives every rank the lowest failing rank's verdict; `measuring` if any rank is. */
    void (*agree)(tpi_verdict *verdict);
    /* Joins the other ranks' choruses (base/chorus.h) to the leader's. True on the leader. */
    bool (*collect)(tpi_text *chorus);

    /* The rest is not collective. */

    /* A run has started, with the monitor on or off. */
    void (*start)(bool monitor, bool has_watchdog);
    /* Safe in a forked child. */
    void (*stop)(void);
    /* Adds this rank's communicators. With `urgent` it is safe in a signal handler. */
    void (*capture)(tpi_profile *profile, bool urgent);
    /* The profile has been paused, resumed or reset. `start` ends a pause. */
    void (*follow)(bool paused, bool forget);
    /* These two are safe on any thread, and in a signal handler. The first changes whenever a call
     * of MPI's begins to block or gets something done, and is 0 if those are not seen. The second
     * fills in a stance's part about MPI, and its seconds as far as MPI knows. */
    uint64_t (*motion)(void);
    void (*stand)(tpi_pool *pool, tpi_stance *stance);
} tpi_job;

/* The run's side. In a lone process none of it talks to anyone. */

/* Where this process stands in its job. */
typedef struct tpi_job_place {
    const tpi_job *job; /* NULL in a lone process, and without the add-on */
    bool together;      /* the other ranks take part in each tp_flush and tp_finalize */
    bool apart;         /* there are other ranks, but it reports as if it could not reach them */
    bool merges_later;  /* its calls are local, and there is a team to meet in MPI_Finalize */
    bool has_all, is_local, is_spawned; /* see tpi_seat */
    bool leads;                         /* it speaks for the job, and writes the job's files */
    const char *meeting; /* the call in which it waits for other ranks to come, or NULL */
    int rank, ranks;
    char run_id[64];
    bool failed_start; /* on any rank */
} tpi_job_place;

extern TPI_HIDDEN const tpi_job_place *const tpi_place;

/* Starts a run: joins, and loads the global parameters unless they `are_loaded`. Files come from
 * the leader. Gives this rank's status. `by_addon` if an add-on or adapter starts the run, not
 * the program. */
tp_status tpi_job_load(int argc, char **argv, bool are_loaded, bool by_addon);
/* Tells of the mistakes in the parameters, unless the ranks are about to confer. A `provisional`
 * run is one that MPI_Init or a tool has started. */
void tpi_job_speak(bool provisional);
/* The ranks tell of their mistakes, each once. Every step of ranks that are together does this. */
void tpi_job_confer(void);
/* Both give the job's status, and set tp_last_error if that is a failure. `measuring` says that
 * this rank will report again. */
tp_status tpi_job_started(tp_status status, bool measuring);
tp_status tpi_job_agree(tp_status status, bool measuring);
/* For a run that began before the ranks could talk, or that moves to other ranks. */
void tpi_job_rejoin(bool measuring);

/* What a rank that has taken its snapshot does until the others come. */
typedef struct tpi_waiter {
    void (*save)(void *user);       /* the wait is long, and may end in SIGKILL */
    tp_status (*flush)(void *user); /* the others are in tp_flush: merge with them */
    void *user;
} tpi_waiter;

/* Returns when every rank is ready to merge for this step. */
void tpi_job_meet(tpi_job_step step, const tpi_waiter *waiter);
/* Meets and merges, without giving anything. */
void tpi_job_stand_by(tpi_job_step step);
/* Stands by for whatever the others do, until they all depart. */
void tpi_job_depart(void);
/* Stands by while the others start a run, if they do. */
void tpi_job_attend(void);

/* In MPI_Finalize, where local ranks come together for one step. */
void tpi_job_gather(void);
/* Ends that step, and leaves the run's own status as it is. Gives whether all ranks succeeded. */
bool tpi_job_scatter(tp_status status);

/* The rest is not collective. */

void tpi_job_attach(const tpi_job *job);
/* The latest status that was agreed on, again. */
tp_status tpi_job_status(void);
void tpi_job_stop(void);
/* After tp_pause, tp_resume, or with `forget` tp_reset. */
void tpi_job_follow(bool forget);
/* A rank's death makes some launchers kill the rest at once. This gives those that are waiting the
 * time to save. Safe in a signal handler. */
void tpi_job_let_waiters_save(void);
/* What the status signal adds in a job. Safe in a signal handler. */
void tpi_job_print_status(bool in_run);
/* For a plain run, which talks to nobody. Its launcher may still make it a rank. */
void tpi_job_stand_alone(bool asks_launcher);
/* A forked child is a lone process. */
void tpi_job_leave(void);
/* In [0, 1), and far apart for neighbouring ranks, so that they do not all write at once. */
double tpi_rank_phase(void);

#endif
