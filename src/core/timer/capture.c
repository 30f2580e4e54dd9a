/* The timers' part of a snapshot. */
#include "core/profile/flatten.h"
#include "core/timer/tally.h"
#include "core/timer/timer.h"

size_t tpi_capture_row(tpi_capture *capture, const tp_path *path) {
    tpi_profile *profile = capture->profile;
    if (path == &tpi_top)
        return TPI_NONE;
    if (!capture->rows && !(capture->rows = TPI_NEW(&capture->scratch, uint32_t, TPI_MAX_PATHS))) {
        profile->pool.failed = true;
        return TPI_NONE;
    }
    if (capture->rows[path->number])
        return capture->rows[path->number] - 1;
    size_t parent = tpi_capture_row(capture, path->parent);
    tpi_timer *rows =
        tpi_pool_grow(&profile->pool, profile->timers, profile->timer_count, sizeof *rows);
    if (!rows)
        return TPI_NONE;
    rows[profile->timer_count] = (tpi_timer){.name = path->name->text, .parent = parent};
    profile->timers = rows;
    capture->rows[path->number] = (uint32_t)++profile->timer_count;
    return profile->timer_count - 1;
}

/* Other threads run on while they are read, so their figures can overshoot the run. */
static double seconds(const tpi_capture *capture, double ticks) {
    double longest = (double)(capture->now - capture->start);
    return TPI_MAX(TPI_MIN(ticks, longest), 0) * capture->tick_seconds;
}

static tpi_spread spread(const tpi_capture *capture, const tpi_tick_spread *ticks,
                         uint64_t threads) {
    return (tpi_spread){seconds(capture, (double)ticks->min),
                        seconds(capture, ticks->sum / (double)threads),
                        seconds(capture, (double)ticks->max), capture->rank};
}

static const tpi_node *gather(const tpi_capture *capture, const tpi_thread *thread) {
    return tpi_tally_gather(thread, thread == tpi_self ? capture->now : 0);
}

static void tally_other_threads(tpi_capture *capture) {
    for (tp_path *path = &tpi_top; path; path = TPI_ACQUIRE(path->next)) {
        path->total = path->ended;
        memset(&path->thread, 0, sizeof path->thread);
    }
    uint64_t threads = 1 + tpi_threads_ended;
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next)
        if (tpi_thread_is_alive(thread) && thread != tpi_main_thread)
            threads += tpi_tally_spend(gather(capture, thread), TPI_TALLY_TOTAL);
    capture->profile->meta.threads = threads;
}

/* Gives the main thread's own times by row, which the flat tables are made from. */
static tpi_thread_time *tally_main_thread(tpi_capture *capture) {
    const tpi_node *nodes = gather(capture, tpi_main_thread);
    for (const tp_path *path = &tpi_top; path; path = TPI_ACQUIRE(path->next))
        if (path->total.calls || path->thread.calls)
            tpi_capture_row(capture, path);
    tpi_profile *profile = capture->profile;
    tpi_thread_time *times = TPI_NEW(&capture->scratch, tpi_thread_time, profile->timer_count);
    for (const tpi_node *node = nodes; node && times && capture->rows; node = node->older) {
        const tp_path *path = node->path;
        if (capture->rows[path->number])
            times[capture->rows[path->number] - 1] = (tpi_thread_time){
                path->thread.calls, seconds(capture, (double)path->thread.inclusive),
                seconds(capture, (double)path->thread.exclusive)};
    }
    int64_t untimed = capture->now - capture->start + tpi_top.thread.exclusive;
    profile->meta.untimed_seconds = tpi_spread_of(seconds(capture, (double)untimed), capture->rank);
    tpi_tally_spend(nodes, TPI_TALLY_TOTAL);
    return times;
}

static void fill_rows(tpi_capture *capture) {
    for (const tp_path *path = &tpi_top; path && capture->rows; path = TPI_ACQUIRE(path->next)) {
        const tpi_tally *total = &path->total;
        if (!total->threads || !capture->rows[path->number])
            continue;
        tpi_timer *row = &capture->profile->timers[capture->rows[path->number] - 1];
        row->calls = total->calls;
        row->threads = total->threads;
        row->ranks = 1;
        row->inclusive = spread(capture, &total->inclusive, total->threads);
        row->exclusive = spread(capture, &total->exclusive, total->threads);
    }
}

static void add_open(tpi_capture *capture, const tpi_thread *thread) {
    const tpi_node *node = TPI_ACQUIRE(thread->current);
    while (node && node->key & TPI_GRAFT)
        node = TPI_LOAD(node->parent);
    size_t row = node ? tpi_capture_row(capture, node->path) : TPI_NONE;
    if (row == TPI_NONE)
        return;
    tpi_profile *profile = capture->profile;
    tpi_open_timer *open =
        tpi_pool_grow(&profile->pool, profile->open, profile->open_count, sizeof *open);
    if (!open)
        return;
    size_t at = profile->open_count++;
    for (; at && open[at - 1].thread > thread->number; at--)
        open[at] = open[at - 1];
    open[at] = (tpi_open_timer){.rank = capture->rank, .thread = thread->number, .timer = row};
    profile->open = open;
}

bool tpi_timers_capture_open(tpi_capture *capture) {
    bool locked = tpi_threads_lock_to_read(capture->urgent);
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next)
        if (tpi_thread_is_alive(thread))
            add_open(capture, thread);
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    return !capture->profile->pool.failed;
}

bool tpi_timers_capture(tpi_capture *capture) {
    bool locked = tpi_threads_lock_to_read(capture->urgent);
    tally_other_threads(capture);
    const tpi_thread_time *main_times = tally_main_thread(capture);
    fill_rows(capture);
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    return main_times && !capture->profile->pool.failed &&
           tpi_profile_flatten(capture->profile, main_times, capture->rank) &&
           tpi_timers_capture_open(capture);
}
