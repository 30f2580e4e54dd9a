/* The timeline: a user of the hooks that keeps events in bounded memory, and writes them as
 * Chrome's trace JSON. */
#ifndef TPI_TIMELINE_TIMELINE_H
#define TPI_TIMELINE_TIMELINE_H

#include "base/text.h"
#include "tinyprof/status.h"

#include <stdint.h>

enum { TPI_TRACE_LEAST_BYTES = 4 << 10 };

/* Step n ends at the nth tp_step. Both are included; a `last` of 0 is no window at all. */
typedef struct tpi_step_window {
    long first, last;
} tpi_step_window;

/* The caller becomes the main thread. A failure sets tp_last_error. */
tp_status tpi_trace_start(size_t bytes, tpi_step_window window);
void tpi_trace_stop(void);
/* Counts bytes that the arena held before the start. `arena` is the name that its events carry. */
void tpi_trace_arena_holds(const char *arena, size_t bytes);

typedef struct tpi_trace_file {
    const char *path, *host;
    int rank;
    bool in_job;     /* other processes write files that must line up with this one */
    double patience; /* seconds, after which the rest is left out; 0 is for ever */
} tpi_trace_file;

/* What a file holds. */
typedef struct tpi_trace_totals {
    uint64_t whole_spans, clipped_spans, threads;
    uint64_t steps; /* marks */
    long first_step, last_step;
    uint64_t dropped;   /* for want of memory */
    uint64_t unwritten; /* for want of time */
    tpi_step_window window;
    long steps_of_run;
} tpi_trace_totals;

/* Both are safe in a signal handler, and while other threads record. Gives 0 or an errno value. */
int tpi_trace_write(const tpi_trace_file *file, tpi_trace_totals *totals);
/* "12 whole CPU spans on 1 thread; 3 steps (1 to 3)". */
void tpi_trace_describe(const tpi_trace_totals *totals, tpi_text *text);

#endif
