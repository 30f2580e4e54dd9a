/* The state of the run, and what the files of this folder need of one another. */
#ifndef TPI_RUN_RUN_H
#define TPI_RUN_RUN_H

#include "base/text.h"
#include "core/run/job.h"
#include "core/settings/settings.h"

#include <fenv.h>
#include <limits.h>
#include <sys/types.h>

typedef struct tpi_run_state {
    bool started;     /* between tp_initialize and tp_finalize */
    bool measuring;   /* and enabled. Published last: who sees it set may read all that follows */
    bool provisional; /* an add-on started it, and the program's tp_initialize will replace it */
    bool closed; /* the final report is made; MPI_Finalize does that before tp_finalize comes */
    bool failed_start;
    bool is_forked_child;
    bool params_are_loaded; /* an adapter has filled the global set for the run that is starting */
    pid_t pid;
    tpi_settings settings;

    const tpi_job *job; /* NULL in a lone process */
    bool together;      /* the other ranks take part in each tp_flush and tp_finalize */
    int rank, ranks;

    int64_t start; /* ticks */
    double timer_cost_ticks;
} tpi_run_state;

extern TPI_HIDDEN tpi_run_state tpi_run;

/* run.c. A program that gives up over a bad inputs file has nothing to report. */
bool tpi_run_gave_up(void);
/* For the rest, the caller has the turn. */

tp_status tpi_run_initialize(int argc, char **argv);
tp_status tpi_run_finalize(void);
/* Makes the final report; `early` if the program goes on. */
void tpi_run_close(bool early);
/* With no report. */
void tpi_run_end_measuring(void);

/* inputs.c. Collective, and gives this rank's status. */
tp_status tpi_inputs_read(int argc, char **argv);

/* addon_run.c: see addon.h. */
void tpi_run_autostart(void);
void tpi_run_start_provisional(void);
void tpi_run_end_provisional(void);
void tpi_run_rejoin(void);
void tpi_run_disband(void);

/* turn.c: starting, reporting and ending take turns. */

typedef enum tpi_turn {
    TPI_TURN_TAKEN,
    TPI_TURN_HELD_BY_CALLER, /* a callback or a signal handler has come back in */
    TPI_TURN_BUSY
} tpi_turn;

/* Waits at most that long for another thread; negative is for ever. Safe in a signal handler. */
tpi_turn tpi_turn_take(long milliseconds);
void tpi_turn_end(void);

/* A turn in which the host keeps its errno and floating-point flags, and its traps do not fire. */
typedef struct tpi_visit {
    int saved_errno;
    fenv_t environment;
} tpi_visit;

/* Fails, with a warning, if the caller already has the turn. */
tp_status tpi_visit_enter(tpi_visit *visit);
/* Gives `status`. */
tp_status tpi_visit_leave(const tpi_visit *visit, tp_status status);

/* identity.c: what tells runs apart. */

typedef struct tpi_identity {
    char command[4096];
    char directory[PATH_MAX]; /* at the start, so that a later chdir moves no file */
    char host[256], job_id[128], run_id[64];
    int launcher_rank; /* from mpirun's or srun's environment, for %r without the MPI library */
    int64_t start_time;
    uint64_t cpus, memory_limit;
} tpi_identity;

extern TPI_HIDDEN tpi_identity tpi_who;
void tpi_identity_read(int argc, char **argv);
/* See `launcher` in addon.h. */
void tpi_ask_launcher(int *rank, int *ranks);

/* labels.c */
void tpi_labels_capture(tpi_profile *profile);

/* file_name.c. Safe in a signal handler. */

/* The rank that %r stands for. */
int tpi_file_rank(void);
bool tpi_file_name_has(const char *pattern, char letter);
/* Expands %r, %p, %j and %%, and makes the name absolute. With `own`, a rank's name differs from
 * the job's even without %r. False if it is too long. */
bool tpi_file_name(char path[PATH_MAX], const char *pattern, bool own);

/* snapshot.c. Both initialize `profile`, and give false if memory ran out. With `urgent` they are
 * safe in a signal handler. */

bool tpi_snapshot(tpi_profile *profile, bool urgent);
/* Only the open timers and the communicators. */
bool tpi_snapshot_status(tpi_profile *profile);

/* output.c */

typedef struct tpi_occasion {
    const char *ended_by;
    bool complete;
    bool urgent;     /* we may be in a signal handler */
    bool collective; /* every rank is here */
    bool early;      /* the program goes on, so its open timers are no news */
    bool silent;     /* save the profile, but print no report */
} tpi_occasion;

/* Forgets the previous run, and warns of files that cannot be written. */
void tpi_output_start(void);
/* Takes a snapshot, saves it and prints it. Warns of any failure. The caller has the turn. */
tp_status tpi_output_report(const tpi_occasion *occasion);
/* Once the job's final profile is saved, a rank's own checkpoint is only stale. */
void tpi_output_remove_checkpoint(void);
/* To standard output, or wherever tp_set_output sends that. Gives 0 or an errno value. */
int tpi_output_print(const char *text, size_t bytes, bool urgent);

/* unused.c */
/* A key that any rank read is used. */
void tpi_note_used_anywhere(const tpi_profile *profile);
tp_status tpi_check_unused(void);

/* tools.c. Tools stay loaded when one run replaces another, and are finalized by the stop. */
void tpi_tools_start(void);
void tpi_tools_stop(void);

/* tools_timeline.c. All but the start is safe in a signal handler. */

typedef struct tpi_timeline {
    char path[PATH_MAX];
    tpi_text line;    /* what the file holds, without a line end; the caller releases it */
    bool falls_short; /* of what was asked for */
} tpi_timeline;

void tpi_timeline_start(void);
bool tpi_timeline_is_due(const tpi_occasion *occasion);
/* Gives 0 or an errno value. */
int tpi_timeline_write(const tpi_occasion *occasion, tpi_timeline *timeline);

/* verbose.c */
void tpi_verbose_switch(bool on);

/* ending.c and signals.c: runs that end without tp_finalize. */

/* Reports for a signal, or for "abort" if it is 0, unless that has been done. */
void tpi_report_last_words(int signal_number);
/* Whether it has. A later tp_flush shows that the program lives on. */
bool tpi_run_is_dying(void);
void tpi_run_survived(void);
void tpi_signals_start(void);
void tpi_signals_stop(void);
/* Waits while another thread reports a fatal signal, so that a crash cannot end as an exit. */
void tpi_signals_await_death(void);
bool tpi_signal_is_fatal(int signal_number);
/* SIGTERM, SIGINT and SIGXCPU. */
bool tpi_signal_asks_to_stop(int signal_number);
void tpi_signal_yield(int number);
void tpi_signal_retake(int number, bool chain);

/* checkpoint.c */

void tpi_checkpoints_start(void);
void tpi_checkpoints_stop(void);
/* In [0, 1), and far apart for neighbouring ranks, so that they do not all write at once. */
double tpi_rank_phase(void);

#endif
