/* The snapshot's view of time: every step added up into a few stretches, and some steps one by one.
 * Both have a bounded size. Timers' times are the main thread's, and inclusive. Spreads are over
 * ranks, and a rank that never entered a timer counts as 0. */
#ifndef TPI_PROFILE_SERIES_H
#define TPI_PROFILE_SERIES_H

#include "core/profile/spread.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What ends a step in a program that marks none. */
#define TPI_CUT_AT_COLLECTIVES "collective"
#define TPI_CUT_BY_TIME "time"

/* The most that a series keeps. A single timer whose `mpi_times` are its own takes two columns. */
enum { TPI_TIMER_TRACKS = 40, TPI_ARENA_TRACKS = 16, TPI_SINGLE_COLUMNS = 64 };

/* The longest step of a stretch; step 0 if it is not known. */
typedef struct tpi_slow_step {
    uint64_t step;
    double seconds;
    double queued_seconds; /* 0 if unknown; see tpi_stretch */
    /* The deepest timer that explains most of the step's excess over a usual one, or TPI_NONE. A
     * rank that worked for it is chosen before one that waited in MPI. */
    size_t timer;
    double excess_seconds; /* in that timer */
    int rank;
    bool in_mpi; /* most of the excess was */
} tpi_slow_step;

/* Consecutive steps, which count from 1. */
typedef struct tpi_stretch {
    uint64_t first_step, last_step;
    const char *cut;           /* "" if they are the program's own steps */
    tpi_spread seconds;        /* of all of them together */
    tpi_spread queued_seconds; /* the part in which the main thread was ready, but had no CPU */
    tpi_spread resident_bytes; /* at its end */
    tpi_slow_step slowest;     /* never one that was synchronized */
    /* The part that went to draining the device, and by which synchronized steps were longer. */
    tpi_spread synchronizing_seconds;
    tpi_spread work_seconds; /* see tpi_single_step; not measured between cuts by time */
} tpi_stretch;

/* One figure for each stretch: a timer's seconds in it, or an arena's live bytes at its end. */
typedef struct tpi_track {
    const char *name; /* of the arena */
    size_t timer;
    tpi_spread *values;
} tpi_track;

/* A step that every rank has kept whole. */
typedef struct tpi_single_step {
    uint64_t step; /* 0 is the time after the last step */
    tpi_spread seconds;
    tpi_spread work_seconds;   /* outside MPI calls; not measured if those are not timed */
    const char *host;          /* of the rank with the most work, which is the slow rank */
    tpi_spread queued_seconds; /* see tpi_stretch */
    double queued_on_slow_rank;
    bool synchronized; /* with the device, around each timer */
    bool favoured;     /* it was kept for that reason, and so stands only for itself */
} tpi_single_step;

typedef struct tpi_single_time {
    float mean, max;
    float on_slow_rank;
} tpi_single_time;

/* A timer's seconds in each single step. */
typedef struct tpi_single_timer {
    size_t timer;
    tpi_single_time *times;
    /* Those of its seconds that went to MPI calls, at any depth. NULL if none did. */
    tpi_single_time *mpi_times;
} tpi_single_timer;

typedef struct tpi_series {
    tpi_stretch *stretches; /* in order; every step is in one */
    size_t count;
    tpi_track *timers; /* the largest, each after its parent */
    size_t timer_count;
    tpi_track *arenas;
    size_t arena_count;

    /* Only in a job of several ranks, or else only the synchronized ones. Step 1, which includes
     * the start-up, and step 0 stand for themselves. The others are all that remain, or else a fair
     * sample of those. They are in order, and step 0 is last. Ranks that do not step together have
     * none, and ranks that were stopped after different steps have no step 0. */
    tpi_single_step *singles;
    size_t single_count;
    tpi_single_timer *single_timers; /* the largest, each after its parent */
    size_t single_timer_count;
} tpi_series;

static inline bool tpi_is_all_in_mpi(const tpi_series *series, const tpi_single_timer *timer) {
    const void *all = timer->times, *in_mpi = timer->mpi_times;
    return in_mpi && memcmp(all, in_mpi, series->single_count * sizeof *timer->times) == 0;
}

#endif
