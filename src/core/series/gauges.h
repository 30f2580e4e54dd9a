/* What the kernel and the arenas say at one moment. */
#ifndef TPI_SERIES_GAUGES_H
#define TPI_SERIES_GAUGES_H

#include "core/profile/series.h"

typedef struct tpi_arena_gauge {
    const char *name;
    int64_t bytes, peak;
    bool is_newcomer; /* it took another's place at the latest reading */
} tpi_arena_gauge;

/* A figure that is not known is negative. */
typedef struct tpi_gauges {
    long thread;
    bool has_memory;
    int64_t schedstat;     /* the latest reading */
    int64_t queued, newly; /* the main thread's nanoseconds, and those that the latest added */
    int64_t resident_bytes;
    tpi_arena_gauge arenas[TPI_ARENA_TRACKS]; /* the largest */
    size_t arena_count, all_arenas;
} tpi_gauges;

/* `thread` is the kernel's number of the main thread. */
void tpi_gauges_start(tpi_gauges *gauges, long thread, bool has_memory);
/* Without `counts`, the time since the reading before was a pause. One caller at a time. */
void tpi_gauges_read_queue(tpi_gauges *gauges, bool counts);
void tpi_gauges_read_resident(tpi_gauges *gauges);
/* It needs no system call, but visits every arena. */
void tpi_gauges_read_arenas(tpi_gauges *gauges);

#endif
