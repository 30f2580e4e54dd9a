/* Where the timeline's records are kept. Each thread appends to a lane of its own, in chunks from
 * one block of memory. A span takes its record as it begins, so a lane lists parents before their
 * children, and any first part of it is well nested. */
#ifndef TPI_TIMELINE_STORE_H
#define TPI_TIMELINE_STORE_H

#include "core/profile/profile.h"
#include "core/timeline/timeline.h"

/* Times are those of the hooks' events. */
typedef struct tpi_trace_record {
    const char *name;
    double time; /* for a span from before the window, TPI_BEFORE_WINDOW */
    /* A span's end, which is infinite while it is open. Below zero it is one of the other kinds. */
    double end;
} tpi_trace_record;

#define TPI_BEFORE_WINDOW (-1.0)

/* The other kinds have a value, which shares `end` with the kind so that a record stays small. */
typedef enum tpi_record_kind {
    TPI_RECORD_THREAD, /* the records that follow belong to the thread with this id */
    TPI_RECORD_STEP,
    TPI_RECORD_BYTES,
    TPI_RECORD_KINDS
} tpi_record_kind;

static inline double tpi_record_pack(tpi_record_kind kind, int64_t value) {
    return -1 - ((double)value * (int)TPI_RECORD_KINDS + (int)kind);
}

static inline tpi_record_kind tpi_record_unpack(double packed, int64_t *value) {
    int64_t both = (int64_t)(-1 - packed);
    *value = both / TPI_RECORD_KINDS;
    return (tpi_record_kind)(both % TPI_RECORD_KINDS);
}

enum { TPI_CHUNK_RECORDS = 168, TPI_LANE_DEPTH = TPI_MAX_DEPTH, TPI_TRACED_ARENAS = 1024 };

/* Records are in use up to the first that has no name. */
typedef struct tpi_chunk {
    _Alignas(TPI_CACHE_LINE) struct tpi_chunk *next;
    tpi_trace_record records[TPI_CHUNK_RECORDS];
} tpi_chunk;

/* Never freed. When its thread ends, it serves another. */
typedef struct tpi_lane {
    tpi_trace_record *free, *limit; /* the rest of the last chunk */
    unsigned epoch;                 /* the store's, when the thread last looked */
    bool recording;
    size_t depth; /* may pass TPI_LANE_DEPTH */
    uint64_t dropped;

    unsigned run;
    bool joined; /* its thread and the timers that it had open are among the records */
    long thread;
    tpi_chunk *first, *last;
    struct tpi_lane *next, *next_free;
    struct tpi_open_span {
        const char *name;
        tpi_trace_record *record; /* or NULL */
    } open[TPI_LANE_DEPTH];
} tpi_lane;

typedef enum tpi_window_state {
    TPI_WINDOW_AHEAD,
    TPI_WINDOW_OPEN,
    TPI_WINDOW_PAST
} tpi_window_state;

typedef struct tpi_arena_level {
    const char *name;
    int64_t bytes;
} tpi_arena_level;

extern TPI_HIDDEN struct tpi_trace_store {
    unsigned epoch; /* changes with the run and with the window's state */
    unsigned run;
    tpi_step_window window;
    tpi_window_state state;
    double opened, closed; /* set before the state that they belong to */
    long main_thread;
    tpi_lane *lanes;
    uint64_t dropped; /* by threads that have no lane, and arenas that have no level */
    _Alignas(TPI_CACHE_LINE) tpi_arena_level levels[TPI_TRACED_ARENAS];
} tpi_trace_store;

/* Never NULL: a thread without a lane has a shared one, whose epoch is never the store's. */
extern TPI_HIDDEN TPI_THREAD_LOCAL tpi_lane *tpi_own_lane;

/* Forgets the last run. False: out of memory. */
bool tpi_store_start(size_t bytes, tpi_step_window window);
void tpi_store_stop(void);
/* The caller's lane in this run. NULL: out of memory. */
tpi_lane *tpi_store_lane(void);
/* Gives the lane room for more records. False: the memory is used up. */
bool tpi_store_extend(tpi_lane *lane);
/* Finds or adds an arena. NULL: there are too many. */
tpi_arena_level *tpi_store_level(const char *arena);

static inline double tpi_load_time(const double *time) {
    double value;
    __atomic_load(time, &value, __ATOMIC_ACQUIRE);
    return value;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it. */
static inline void tpi_store_time(double *time, double value) {
    __atomic_store(time, &value, __ATOMIC_RELEASE);
}

#endif
