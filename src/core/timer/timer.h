/* What a run needs of the timers. */
#ifndef TPI_TIMER_TIMER_H
#define TPI_TIMER_TIMER_H

#include "core/profile/profile.h"
#include "tinyprof/timer.h"

typedef struct tpi_timer_options {
    bool signal_stacks;  /* give each thread that uses a timer a stack for signal handlers */
    bool synchronize;    /* call the program's device_synchronize callback */
    double max_overhead; /* in per cent */
    double synchronize_fraction;
} tpi_timer_options;

/* Forgets any earlier run, and makes the caller the main thread. False: out of memory. */
bool tpi_timers_start(const tpi_timer_options *options);
void tpi_timers_switch(bool on);
/* Ends the sampling, and the caller's open timers, so that hooks see every end. */
void tpi_timers_stop(void);
bool tpi_timers_on_main_thread(void);
/* Whether this process has ever begun a timer. */
bool tpi_timers_were_used(void);

/* Counts a call of a timer that belongs to no thread's stack. `since` is from tpi_unpaused_now. */
void tpi_section_add(const char *name, int64_t since);

/* For an add-on that has seen one end too many after this timer's. */
void tpi_mark_extra_end(const tp_path *path);

/* The ticks of one timed begin and end, as measured at the run's start. */
double tpi_timers_cost(void);

/* One snapshot in the making. The caller fills the first part. */
typedef struct tpi_capture {
    tpi_profile *profile;
    int rank;
    bool urgent;        /* in a signal handler: never wait long for a lock, and call no allocator */
    int64_t start, now; /* `start` is later than the run's by the time that is left out */
    double tick_seconds;
    size_t most; /* if not 0, it holds only the paths that are chosen first: see shortlist.h */

    tpi_pool scratch; /* the caller releases these two */
    tpi_index kept;
    uint32_t *rows;            /* by a path's slot: its row in the profile, plus 1 */
    struct tpi_code_map *code; /* in `scratch`, once an address has been named */
} tpi_capture;

/* These only read live state. They are safe in a signal handler if `urgent`, and give false if
 * memory ran out. */
bool tpi_timers_capture(tpi_capture *capture);
/* What OpenMP's teams did. It adds to the timers' rows, or to a plain run's one. */
bool tpi_teams_capture(tpi_capture *capture);
/* Only the timers that are open, without times. */
bool tpi_timers_capture_open(tpi_capture *capture);
/* The path's row, added if need be. TPI_NONE is the top; a failure marks the profile's pool. */
size_t tpi_capture_row(tpi_capture *capture, const tp_path *path);

#endif
