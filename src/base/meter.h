/* What the profiler's own work costs each thread. Work that is short and frequent is timed only now
 * and then: a sample of 40 ns that comes 300 calls after the last one is charged as 12 us.
 * All of it is safe in a signal handler. */
#ifndef TPI_BASE_METER_H
#define TPI_BASE_METER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* One thread's turns of being sampled. Each library has its own, and they start as zeros. */
typedef struct tpi_meter {
    int32_t left;
    uint16_t gap, calls; /* since the last sample, less 1; and in all, while they are few */
} tpi_meter;

extern TPI_HIDDEN TPI_THREAD_LOCAL struct tpi_own_cost {
    tpi_meter meter; /* the core's */
    bool is_timing;
    uint32_t resets;
    int64_t ticks, set_aside;
} tpi_own_cost;

/* Ask at each call. If so, time it, and give the ticks to tpi_meter_add. */
TPI_INLINE bool tpi_meter_is_due(tpi_meter *meter) {
    return TPI_UNLIKELY(--meter->left < 0);
}

/* The second gives the ticks since the first, without those of reading the clock. So they may be
 * negative, and only their mean means anything. */
int64_t tpi_meter_start(void);
int64_t tpi_meter_stop(int64_t start);
/* A sample that is longer than `microseconds` was not spent on our work, and counts as 0. */
void tpi_meter_add(tpi_meter *meter, int64_t ticks, int microseconds);
/* Longer than a page fault or a read of /proc, and shorter than a turn on the scheduler's queue. */
enum { TPI_METER_LONGEST = 200 };

/* While `is_timing`, these go around a call of the program's own code. */
int64_t tpi_meter_leave(void);
void tpi_meter_return(int64_t left_at);

/* Work that was timed whole: the calling thread's, or the watcher's. */
void tpi_meter_charge(int64_t ticks);
void tpi_meter_charge_watcher(int64_t nanoseconds);

/* One caller at a time. Nothing is charged during a pause. */
void tpi_meter_pause(bool paused);
void tpi_meter_reset(void);
/* That of the thread that has paid most, and the watcher's. */
double tpi_meter_seconds(double tick_seconds);

#endif
