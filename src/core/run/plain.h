/* A plain run measures a whole process, which knows nothing of us. It leaves the timers off, and
 * the global parameters and the arenas alone, so a run that replaces it starts as it would have. */
#ifndef TPI_RUN_PLAIN_H
#define TPI_RUN_PLAIN_H

#include "base/family.h"
#include "core/timer/timer.h"
#include "tinyprof/params.h"

/* What the preload supplies. It knows the command's other processes, of which only the top one
 * writes anything. All of it must be safe in a signal handler. */
typedef struct tpi_plain_host {
    const char *directory; /* where relative file names start */
    bool (*is_top)(void);
    bool (*has_reporter)(void); /* some process of the command has a run that reports by itself */
    /* A descriptor for the standard error that the command started with, or -1. */
    int (*error_stream)(void);
    /* Gets this process's snapshot. True if there is one to publish: it may then be another's. */
    bool (*choose)(tpi_profile *profile, bool is_last);
    void (*wrote_files)(void);
    void (*replaced)(void); /* another run has started */
    void (*ends)(void);     /* any run has said its last words */
} tpi_plain_host;

/* The caller of these has the turn. */

void tpi_plain_attach(const tpi_plain_host *host);
/* Reads the settings, and gives whether they want a run. If so, warnings are held from then until
 * tpi_plain_begin, and come out with the report: another run would tell of the same mistakes. */
bool tpi_plain_prepare(int argc, char **argv);
void tpi_plain_begin(void);
void tpi_plain_give_way(void);
void tpi_plain_follow_fork(void);

/* The stamp of a plain run that starts here and now. For the command, which has no run. */
tpi_stamp tpi_plain_first_stamp(void);

/* The rest is safe in a signal handler. */

bool tpi_plain_is_on(void);
bool tpi_plain_is_top(void);
tp_params *tpi_plain_params(void);
/* Adds the one timer. */
bool tpi_plain_capture(tpi_capture *capture);
bool tpi_plain_choose(tpi_profile *profile, bool is_last);
tpi_stamp tpi_plain_stamp(void);
void tpi_plain_tell_of_files(void);
void tpi_plain_tell_of_end(void);

/* These suit any run. */

/* Whether this is a plain run that leaves the reporting to another process. */
bool tpi_plain_is_idle(void);
/* How many times as often as the settings say this process takes its checkpoints. */
double tpi_plain_haste(void);
/* Whether to send on the program's buffered output before the report at its exit. */
bool tpi_plain_lets_flush(void);
/* For a process that was told to stop, as its children probably were. */
void tpi_plain_await_children(void);

#endif
