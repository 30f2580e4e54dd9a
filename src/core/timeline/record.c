/* The timeline's hooks. A span costs one record and one entry on its lane's stack: no lock, atomic
 * read-modify-write or clock read. A thread learns of the window at its own next event. */
#include "base/error.h"
#include "core/hooks/hooks.h"
#include "core/timeline/store.h"

#include <math.h>

static struct tpi_trace_store *const store = &tpi_trace_store;

TPI_INLINE tpi_trace_record *append(tpi_lane *lane, const char *name, double time, double end) {
    if (TPI_UNLIKELY(lane->free == lane->limit) && !tpi_store_extend(lane)) {
        TPI_BUMP(lane->dropped, 1);
        return NULL;
    }
    tpi_trace_record *record = lane->free++;
    record->time = time;
    record->end = end;
    TPI_PUBLISH(record->name, name);
    return record;
}

/* Starts the thread's records with the timers that it had open when the window opened. */
static void join(tpi_lane *lane) {
    if (lane->free != lane->limit || tpi_store_extend(lane))
        append(lane, "", 0, tpi_record_pack(TPI_RECORD_THREAD, lane->thread));
    for (size_t i = 0; i < TPI_MIN(lane->depth, TPI_LANE_DEPTH); i++)
        lane->open[i].record = append(lane, lane->open[i].name, TPI_BEFORE_WINDOW, INFINITY);
    TPI_PUBLISH(lane->joined, true);
}

TPI_COLD static tpi_lane *catch_up(void) {
    unsigned epoch = TPI_ACQUIRE(store->epoch);
    tpi_window_state state = TPI_ACQUIRE(store->state);
    tpi_lane *lane = tpi_store_lane();
    if (!lane) {
        __atomic_add_fetch(&store->dropped, state == TPI_WINDOW_OPEN, __ATOMIC_RELAXED);
        return NULL;
    }
    if (!lane->joined && (state == TPI_WINDOW_OPEN || (state == TPI_WINDOW_PAST && lane->depth)))
        join(lane);
    else if (state == TPI_WINDOW_PAST)
        TPI_PUBLISH(lane->joined, true);
    lane->recording = state == TPI_WINDOW_OPEN;
    lane->epoch = epoch;
    return lane;
}

TPI_INLINE tpi_lane *own_lane(void) {
    tpi_lane *lane = tpi_own_lane;
    return TPI_LIKELY(lane->epoch == TPI_LOAD(store->epoch)) ? lane : catch_up();
}

static void on_begin(void *user, const tp_event *event) {
    (void)user;
    tpi_lane *lane = own_lane();
    if (TPI_UNLIKELY(!lane))
        return;
    size_t depth = lane->depth;
    if (TPI_LIKELY(depth < TPI_LANE_DEPTH)) {
        TPI_STORE(lane->open[depth].name, event->name);
        lane->open[depth].record =
            lane->recording ? append(lane, event->name, event->time, INFINITY) : NULL;
    } else {
        TPI_BUMP(lane->dropped, lane->recording);
    }
    TPI_PUBLISH(lane->depth, depth + 1);
}

/* A timer that was ended inside a hook sent no event. It ends here, with its parent. */
static void on_end(void *user, const tp_event *event) {
    (void)user;
    tpi_lane *lane = own_lane();
    while (lane && lane->depth) {
        size_t depth = lane->depth - 1;
        TPI_STORE(lane->depth, depth);
        if (TPI_UNLIKELY(depth >= TPI_LANE_DEPTH))
            return;
        if (lane->open[depth].record)
            tpi_store_time(&lane->open[depth].record->end, event->time);
        if (TPI_LIKELY(lane->open[depth].name == event->name))
            return;
    }
}

static void add_value(const char *name, double time, tpi_record_kind kind, int64_t value) {
    tpi_lane *lane = own_lane();
    if (lane && lane->recording)
        append(lane, name, time, tpi_record_pack(kind, TPI_MAX(value, 0)));
}

static void change_level(const char *arena, double time, int64_t by) {
    tpi_arena_level *level = tpi_store_level(arena);
    if (level)
        add_value(arena, time, TPI_RECORD_BYTES,
                  __atomic_add_fetch(&level->bytes, by, __ATOMIC_RELAXED));
    else if (TPI_LOAD(store->state) == TPI_WINDOW_OPEN)
        __atomic_add_fetch(&store->dropped, 1, __ATOMIC_RELAXED);
}

static void on_alloc(void *user, const tp_event *event) {
    (void)user;
    change_level(event->name, event->time, (int64_t)event->bytes);
}

static void on_free(void *user, const tp_event *event) {
    (void)user;
    change_level(event->name, event->time, -(int64_t)event->bytes);
}

void tpi_trace_arena_holds(const char *arena, size_t bytes) {
    change_level(arena, 0, (int64_t)bytes);
}

/* So that each counter is drawn from one edge of the window to the other. */
static void add_all_levels(double time) {
    for (size_t i = 0; i < TPI_TRACED_ARENAS; i++) {
        const char *name = TPI_ACQUIRE(store->levels[i].name);
        if (name)
            add_value(name, time, TPI_RECORD_BYTES, TPI_LOAD(store->levels[i].bytes));
    }
}

static void move_window(tpi_window_state from, double *edge, double time) {
    tpi_store_time(edge, time);
    __atomic_compare_exchange_n(&store->state, &from, from + 1, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    __atomic_add_fetch(&store->epoch, 1, __ATOMIC_RELEASE);
}

static void on_step(void *user, const tp_event *event) {
    (void)user;
    tpi_step_window window = store->window;
    if (TPI_LOAD(store->state) == TPI_WINDOW_AHEAD && event->step >= window.first - 1) {
        move_window(TPI_WINDOW_AHEAD, &store->opened, event->time);
        add_all_levels(event->time);
    }
    if (event->step >= window.first && (!window.last || event->step <= window.last))
        add_value("", event->time, TPI_RECORD_STEP, event->step);
    if (TPI_LOAD(store->state) == TPI_WINDOW_OPEN && window.last && event->step >= window.last) {
        add_all_levels(event->time);
        move_window(TPI_WINDOW_OPEN, &store->closed, event->time);
    }
}

static const tp_hooks hooks = {.size = sizeof hooks,
                               .user = &tpi_own_hooks,
                               .begin = on_begin,
                               .end = on_end,
                               .alloc = on_alloc,
                               .free = on_free,
                               .step = on_step};
static bool added;

tp_status tpi_trace_start(size_t bytes, tpi_step_window window) {
    tpi_trace_stop();
    if (!tpi_store_start(bytes, window))
        return TPI_FAIL(TP_NO_MEMORY, "the system refused %zu bytes of memory", bytes);
    tp_status status = tp_hooks_add(&hooks);
    added = status == TP_OK;
    return status;
}

void tpi_trace_stop(void) {
    if (!added)
        return;
    added = false;
    tp_hooks_remove(&hooks);
    tpi_store_stop();
}
