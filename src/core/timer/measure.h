/* Running the metrics' readers around a call, as far as the thread can afford it. Only its own
 * thread can read what an open call has used, so a snapshot, a pause or a reset on another thread
 * leaves that call out. */
#ifndef TPI_TIMER_MEASURE_H
#define TPI_TIMER_MEASURE_H

#include "core/timer/thread.h"

static inline bool tpi_node_is_measuring(const tpi_node *node) {
    const tpi_measures *measures = TPI_ACQUIRE(node->measures);
    return measures && TPI_ACQUIRE(measures->is_open);
}

/* The caller's root is then measured as one call, which is the run. */
void tpi_measures_start_run(void);

/* On the node's own thread, while its clock stands. A timer that `is_proven` to be long is the
 * last to be refused. */
void tpi_measure_begin(tpi_thread *thread, tpi_node *node, bool is_proven);
void tpi_measure_end(tpi_thread *thread, tpi_node *node);

/* Before tpi_is_paused changes. */
void tpi_measures_change(tpi_tare_event change, int64_t now);

/* The calling thread's readings for one snapshot, made when first needed. It starts as zeros. */
typedef struct tpi_glance {
    bool is_made;
    int64_t values[TPI_METRIC_COUNT];
} tpi_glance;

/* What has been measured of a node. It only reads. `now` is as in tpi_node_ticks. */
tpi_measured tpi_node_measured(const tpi_thread *thread, const tpi_node *node, int64_t now,
                               tpi_glance *glance);

#endif
