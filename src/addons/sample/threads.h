/* A timer on each thread's own CPU clock. One for the process would also signal sleeping threads.
 */
#ifndef TPI_SAMPLE_THREADS_H
#define TPI_SAMPLE_THREADS_H

#include "addons/sample/counts.h"
#include "addons/sample/signal.h"

typedef struct tpi_sampled_thread {
    /* What a new thread is to run. */
    void (*start)(void);
    void *argument;

    /* The thread's own. */
    tpi_code_spot latest; /* with no path until its first sample */
    bool is_worker;       /* of OpenMP */
    int64_t cost;         /* nanoseconds; a reset clears it */

    /* The rest is private. */
    long id; /* 0 if the record is free, and -1 until its thread runs */
    int timer;
    bool has_timer, is_found, was_seen;
    int64_t counted; /* its clock at the latest sample */
    int64_t planned; /* and at the next, if the kernel's tick did not delay it */
    void *stack;
} tpi_sampled_thread;

/* Samples the threads that there are, and then those that enter. */
void tpi_sampling_start(int64_t period_nanoseconds, tpi_sample_handler *handler);
void tpi_sampling_stop(void);
bool tpi_sampling_is_on(void);
void tpi_sampling_follow(bool is_paused, bool forget);
/* Finds the threads that have not entered. */
void tpi_sampling_search(void);

/* A record for a thread that is about to be made, or NULL. The thread enters first of all. If it
 * cannot be made, its maker cancels. */
tpi_sampled_thread *tpi_sampling_expect(void);
void tpi_sampling_cancel(tpi_sampled_thread *thread);
void tpi_sampling_enter(tpi_sampled_thread *thread);

/* The rest is safe in a signal handler. */

/* The caller's record if the signal is a sample of ours, or NULL. */
tpi_sampled_thread *tpi_sampled_thread_of(const siginfo_t *info);
/* The caller's CPU time since it last asked; 0 during a pause. It plans the next sample. */
int64_t tpi_sampling_due(tpi_sampled_thread *thread);
/* Before the caller gets that signal stack, or on finding that it has it. */
void tpi_sampling_mind_stack(const stack_t *stack);
/* Stops the caller's timer if it would be in the way of the program's own. Gives whether. */
bool tpi_sampling_gives_way(tpi_sampled_thread *thread);

/* Why some time has no samples: the name of its row. */
void tpi_sampling_excuse(const char *row);
const char *tpi_sampling_gap(void);
/* The CPU time that may still be waiting for its sample. */
double tpi_sampling_slack_seconds(void);

#endif
