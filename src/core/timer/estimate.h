/* The time of calls that were only counted. A node's *free* time is what its children's timed calls
 * leave of it. Samples of that time say how it divides. Say `loop` took 10 s, of which the timed
 * calls of `kernel` had 1. If 600 of the 900 samples in the other 9 s found `kernel` open, it gets
 * 1 + 6 s. So children cannot outgrow their parent. */
#ifndef TPI_TIMER_ESTIMATE_H
#define TPI_TIMER_ESTIMATE_H

#include "core/timer/thread.h"

/* A node has one from when it, or any node inside it, is first counted. Under tpi_tree_lock. */
typedef struct tpi_estimate {
    /* As a parent. A sample weighs the ticks since the one before. */
    int64_t free_before; /* its free ticks from before the samples began */
    int64_t free_weight;
    double free_squares;

    /* As a counted timer. */
    bool has_counted_calls;
    int64_t weight;
    int64_t mean;         /* ticks of a call, when it was last timed */
    uint64_t timed_calls; /* near enough */
    /* Its latest few samples, which show whether its calls have grown long. */
    int recent_samples;
    int64_t recent_weight;
    uint64_t calls_before_recent;

    /* As the graft of an OpenMP worker: the main thread's timer, whose time its children divide. */
    const tpi_node *anchor;
    tpi_node *next_anchored;
} tpi_estimate;

/* NULL if it has none in this run. */
static inline tpi_estimate *tpi_estimate_of(const tpi_node *node) {
    return TPI_ACQUIRE(node->has_estimate) ? node->estimate : NULL;
}

/* Gives one to the caller's own node and to those around it, with tpi_tree_lock. False: out of
 * memory. */
bool tpi_estimates_begin(tpi_thread *thread, tpi_node *node);
/* Those of its calls that were not timed, near enough. */
uint64_t tpi_counted_calls(const tpi_node *node);
/* For tp_reset. */
void tpi_estimate_reset(const tpi_node *node);

/* Gives each counted node of the thread the ticks to add to its own, and their 95 % bound. It only
 * reads, and is safe in a signal handler. `now` is as in tpi_node_ticks. */
typedef void tpi_estimate_visit(void *user, const tpi_node *node, int64_t ticks, int64_t error);
void tpi_estimates_each(const tpi_thread *thread, int64_t now, tpi_estimate_visit *visit,
                        void *user);

#endif
