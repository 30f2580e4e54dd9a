/* Walks the lanes, clips their spans to the window, and counts what goes into the file. */
#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timeline/json.h"
#include "core/timeline/store.h"

#include <errno.h>
#include <math.h>
#include <time.h>

/* Ranks agree on a base without talking: the wall clock, rounded down to a multiple of this. It is
 * three months, as in PyTorch's traces, which keeps nanoseconds in a double of microseconds. */
#define JOB_BASE_NANOSECONDS 7889238000000000

typedef struct trace_writer {
    tpi_trace_json json;
    tpi_trace_totals *totals;
    bool is_past;     /* the window has closed */
    double from, to;  /* the window, as times of events */
    double scale;     /* from those to nanoseconds */
    int64_t offset;   /* the start of the run, from the file's base */
    int64_t deadline; /* or 0 */
    long thread;      /* of the records at hand */
    bool thread_named;
    uint64_t other_threads;

    size_t depth;
    struct enclosing {
        double end;
        int64_t written_end;
        double read_end;
    } enclosing[TPI_LANE_DEPTH + 1];
    const char *open[TPI_LANE_DEPTH];
} trace_writer;

static int64_t nanoseconds(const trace_writer *w, double time) {
    return w->offset + (int64_t)(TPI_MAX(time, w->from) * w->scale + 0.5);
}

static void switch_thread(trace_writer *w, long thread) {
    w->thread = thread;
    w->thread_named = false;
    w->depth = 0;
}

/* Only a thread that has something to show gets a track. */
static void name_thread(trace_writer *w) {
    if (w->thread_named)
        return;
    w->thread_named = true;
    w->totals->threads++;
    tpi_json_thread(&w->json, w->thread,
                    w->thread == tpi_trace_store.main_thread ? 0 : ++w->other_threads);
}

static double end_as_read(int64_t begin, int64_t end) {
    return (double)begin / 1000 + (double)(end - begin) / 1000;
}

/* Readers add a span's start and length as doubles, and silently drop it if the rounded sum passes
 * its parent's. So a span that ends with its parent may have to give up a nanosecond. */
static int64_t nested_end(trace_writer *w, double begin, double end) {
    while (w->depth && w->enclosing[w->depth - 1].end <= begin)
        w->depth--;
    int64_t first = nanoseconds(w, begin), last = nanoseconds(w, end);
    double limit = (double)last / 1000;
    if (w->depth) {
        last = TPI_MAX(first, TPI_MIN(last, w->enclosing[w->depth - 1].written_end));
        limit = TPI_MIN(limit, w->enclosing[w->depth - 1].read_end);
    }
    while (last > first && end_as_read(first, last) > limit)
        last--;
    if (w->depth < TPI_COUNT(w->enclosing))
        w->enclosing[w->depth++] = (struct enclosing){end, last, end_as_read(first, last)};
    return last;
}

static void put_span(trace_writer *w, const char *name, double begin, double end) {
    bool clipped = begin < w->from || end > w->to;
    ++*(clipped ? &w->totals->clipped_spans : &w->totals->whole_spans);
    name_thread(w);
    tpi_json_span(&w->json, name, nanoseconds(w, begin), nested_end(w, begin, TPI_MIN(end, w->to)),
                  clipped);
}

static void put_step(trace_writer *w, double time, long step) {
    tpi_trace_totals *totals = w->totals;
    totals->first_step = totals->steps++ ? TPI_MIN(totals->first_step, step) : step;
    totals->last_step = TPI_MAX(totals->last_step, step);
    name_thread(w);
    tpi_json_step(&w->json, nanoseconds(w, time), step);
}

static void put_bytes(trace_writer *w, const char *arena, double time, int64_t bytes) {
    name_thread(w);
    tpi_json_bytes(&w->json, arena, nanoseconds(w, time), TPI_MAX(bytes, 0));
}

static void put_record(trace_writer *w, const tpi_trace_record *record) {
    double end = tpi_load_time(&record->end);
    int64_t value = 0;
    tpi_record_kind kind = end < 0 ? tpi_record_unpack(end, &value) : TPI_RECORD_KINDS;
    if (kind == TPI_RECORD_THREAD)
        switch_thread(w, (long)value);
    else if (record->time > w->to)
        return;
    else if (kind == TPI_RECORD_STEP)
        put_step(w, record->time, (long)value);
    else if (kind == TPI_RECORD_BYTES)
        put_bytes(w, record->name, record->time, value);
    else
        put_span(w, record->name, record->time, end);
}

/* However late it is, each lane gets its first chunk, which has the outermost timers. */
static void put_records(trace_writer *w, const tpi_lane *lane, long skipped_thread) {
    for (const tpi_chunk *chunk = TPI_ACQUIRE(lane->first); chunk && !w->json.error;) {
        /* Read first: a chunk that has a successor is full, so no record is passed over. */
        const tpi_chunk *next = TPI_ACQUIRE(chunk->next);
        bool late = w->deadline && tpi_monotonic_nanoseconds() > w->deadline;
        for (size_t i = 0; i < TPI_CHUNK_RECORDS && TPI_ACQUIRE(chunk->records[i].name); i++) {
            if (late && chunk != lane->first)
                w->totals->unwritten++;
            else if (w->thread != skipped_thread)
                put_record(w, &chunk->records[i]);
        }
        chunk = next;
    }
}

/* A thread that has had no event since the window opened has no records yet, only open timers. */
static void put_lane(trace_writer *w, const tpi_lane *lane) {
    size_t open = TPI_ACQUIRE(lane->depth);
    open = TPI_MIN(open, TPI_LANE_DEPTH);
    for (size_t i = 0; i < open; i++)
        w->open[i] = TPI_ACQUIRE(lane->open[i].name);
    long silent_thread = open && !TPI_ACQUIRE(lane->joined) ? TPI_LOAD(lane->thread) : -1;
    switch_thread(w, 0);
    put_records(w, lane, silent_thread);
    switch_thread(w, silent_thread);
    for (size_t i = 0; silent_thread >= 0 && i < open; i++)
        put_span(w, w->open[i], TPI_BEFORE_WINDOW, INFINITY);
    w->totals->dropped += TPI_LOAD(lane->dropped);
}

/* Gives each counter a value at the right edge. A window that has closed already has them. */
static void put_last_levels(trace_writer *w) {
    for (size_t i = 0; !w->is_past && i < TPI_TRACED_ARENAS; i++) {
        const tpi_arena_level *level = &tpi_trace_store.levels[i];
        const char *name = TPI_ACQUIRE(level->name);
        if (name && *w->json.track)
            tpi_json_bytes(&w->json, name, nanoseconds(w, w->to),
                           TPI_MAX(TPI_LOAD(level->bytes), 0));
    }
}

static void put_lanes(trace_writer *w) {
    for (const tpi_lane *lane = TPI_ACQUIRE(tpi_trace_store.lanes); lane; lane = lane->next)
        if (TPI_ACQUIRE(lane->run) == tpi_trace_store.run)
            put_lane(w, lane);
    if (!w->totals->dropped && !w->totals->unwritten)
        put_last_levels(w);
    w->totals->dropped += TPI_LOAD(tpi_trace_store.dropped);
}

/* Gives the file's base, in nanoseconds of the wall clock. */
static int64_t set_times(trace_writer *w, const tpi_trace_file *file) {
    struct timespec wall;
    w->scale = 1e9 * tpi_hooks_time_correction();
    double now = tpi_hooks_now();
    clock_gettime(CLOCK_REALTIME, &wall);
    int64_t start = (int64_t)wall.tv_sec * 1000000000 + wall.tv_nsec - (int64_t)(now * w->scale);
    w->offset = file->in_job && start > 0 ? start % JOB_BASE_NANOSECONDS : 0;
    w->from = tpi_load_time(&tpi_trace_store.opened);
    w->to = w->is_past ? tpi_load_time(&tpi_trace_store.closed) : now;
    if (file->patience > 0)
        w->deadline = tpi_monotonic_nanoseconds() + (int64_t)(file->patience * 1e9);
    return start - w->offset;
}

int tpi_trace_write(const tpi_trace_file *file, tpi_trace_totals *totals) {
    *totals =
        (tpi_trace_totals){.window = tpi_trace_store.window, .steps_of_run = tpi_hooks_steps()};
    trace_writer *w = tpi_pages_map(sizeof *w);
    if (!w)
        return ENOMEM;
    tpi_window_state state = TPI_ACQUIRE(tpi_trace_store.state);
    w->totals = totals;
    w->is_past = state == TPI_WINDOW_PAST;
    int error = tpi_json_open(&w->json, file, set_times(w, file));
    if (!error && state != TPI_WINDOW_AHEAD)
        put_lanes(w);
    if (!error)
        error = tpi_json_close(&w->json, totals);
    tpi_pages_unmap(w, sizeof *w);
    return error;
}
