/* The timers' part of a snapshot. */
#include "core/profile/flatten.h"
#include "core/timer/cost.h"
#include "core/timer/drawn.h"
#include "core/timer/measure.h"
#include "core/timer/mistake.h"
#include "core/timer/shortlist.h"
#include "core/timer/tally.h"
#include "core/timer/timer.h"

size_t tpi_capture_row(tpi_capture *capture, const tp_path *path) {
    tpi_profile *profile = capture->profile;
    if (path == &tpi_top)
        return TPI_NONE;
    size_t slot = tpi_capture_slot(capture, path);
    if (slot == TPI_NONE)
        return tpi_capture_row(capture, path->parent);
    size_t slots = capture->most ? capture->kept.count : TPI_MAX_PATHS;
    if (!capture->rows && !(capture->rows = TPI_NEW(&capture->scratch, uint32_t, slots))) {
        profile->pool.failed = true;
        return TPI_NONE;
    }
    if (capture->rows[slot])
        return capture->rows[slot] - 1;
    size_t parent = tpi_capture_row(capture, path->parent);
    tpi_timer *rows =
        tpi_pool_grow(&profile->pool, profile->timers, profile->timer_count, sizeof *rows);
    if (!rows)
        return TPI_NONE;
    rows[profile->timer_count] = (tpi_timer){.name = path->name->text, .parent = parent};
    profile->timers = rows;
    capture->rows[slot] = (uint32_t)++profile->timer_count;
    return profile->timer_count - 1;
}

/* The snapshot's own sums, by the paths' slots. */
typedef struct reckoning {
    tpi_capture *capture;
    tpi_sums sums; /* of one thread at a time */
    tpi_tally *tallies;
} reckoning;

/* Other threads run on while they are read, so their times can overshoot the run. */
static double in_units(const tpi_capture *capture, int metric, double value) {
    if (tpi_metrics[metric].read)
        return tpi_metric_value(metric, value);
    if (tpi_is_synchronized_metric(metric))
        return value * capture->tick_seconds;
    double longest = (double)(capture->now - capture->start);
    return TPI_MAX(TPI_MIN(value, longest), 0) * capture->tick_seconds;
}

static void fill_row(const tpi_capture *capture, tpi_timer *row, const tpi_tally *tally) {
    row->calls = tally->calls;
    row->threads = tally->threads;
    row->ranks = 1;
    row->error_seconds = (double)tally->error * capture->tick_seconds;
    row->measured_calls = tally->measured_calls;
    for (int m = 0; m < TPI_METRIC_COUNT; m++) {
        uint64_t threads = tpi_tally_threads(tally, m);
        if (threads && !(tally->unread >> m & 1))
            row->metrics[m] = (tpi_spread){in_units(capture, m, (double)tally->of[m].min),
                                           in_units(capture, m, tally->of[m].sum / (double)threads),
                                           in_units(capture, m, (double)tally->of[m].max),
                                           capture->rank,
                                           true,
                                           (tally->threads - threads) & INT32_MAX};
    }
}

static const tpi_node *sum_thread(const reckoning *r, const tpi_thread *thread) {
    r->sums.by_path[0] = (tpi_sum){0};
    return tpi_sum_nodes(thread, thread == tpi_self ? r->capture->now : 0, r->sums);
}

/* A signal may have come while the thread was ending, and had moved some paths' figures already.
 * Gives whether it had any call. */
static bool tally_thread(const reckoning *r, const tpi_thread *thread) {
    bool any = false;
    for (const tpi_node *node = sum_thread(r, thread); node; node = node->older) {
        tpi_sum *sum = tpi_sum_of(r->sums, node->path);
        if (!sum)
            continue;
        any |= sum->calls != 0;
        if (TPI_ACQUIRE(node->path->last_ended) != thread->life)
            tpi_tally_add(&r->tallies[sum - r->sums.by_path], sum);
        *sum = (tpi_sum){0};
    }
    return any;
}

static bool tally_other_threads(reckoning *r) {
    r->sums.count = r->capture->most ? r->capture->kept.count : tpi_path_count();
    r->sums.by_path = TPI_NEW(&r->capture->scratch, tpi_sum, r->sums.count);
    r->tallies = TPI_NEW(&r->capture->scratch, tpi_tally, r->sums.count);
    if (!r->sums.by_path || !r->tallies)
        return false;
    for (const tp_path *path = &tpi_top; path; path = TPI_ACQUIRE(path->next)) {
        size_t slot = tpi_capture_slot(r->capture, path);
        const tpi_ended *ended = TPI_ACQUIRE(path->ended);
        if (ended && slot < r->sums.count)
            r->tallies[slot] = ended->tally;
    }
    uint64_t threads = 1 + tpi_threads_ended;
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next)
        if (tpi_thread_is_alive(thread) && thread != tpi_main_thread)
            threads += tally_thread(r, thread);
    r->capture->profile->meta.threads = threads;
    return true;
}

static void add_findings(const tpi_capture *capture, const tp_path *path, size_t row) {
    tpi_profile *profile = capture->profile;
    for (int mistake = 0; mistake < TPI_MISTAKES; mistake++) {
        if (TPI_LOAD(path->mistakes[mistake]) <= 0)
            continue;
        char text[512];
        tpi_format(text, sizeof text, "\"%.200s\" %s", path->name->text,
                   tpi_mistake_words((tpi_mistake)mistake));
        tpi_finding finding = {tpi_pool_string(&profile->pool, text), TPI_NESTING, row,
                               .rank = profile->meta.rank};
        tpi_finding *all =
            tpi_pool_grow(&profile->pool, profile->findings, profile->finding_count, sizeof *all);
        if (all && finding.text)
            (profile->findings = all)[profile->finding_count++] = finding;
    }
}

static void measure_run(const tpi_capture *capture) {
    tpi_measured run =
        tpi_node_measured(tpi_main_thread, &tpi_main_thread->root, capture->now, &(tpi_glance){0});
    for (int m = TPI_FIRST_FURTHER; run.calls && m < TPI_METRIC_COUNT; m++)
        if (tpi_metrics[m].read && tpi_metrics[m].nests && !(run.unread >> m & 1))
            capture->profile->main_thread.metrics[m] =
                tpi_spread_of(tpi_metric_value(m, (double)TPI_MAX(run.of[m], 0)), capture->rank);
}

/* Adds the main thread and makes the rows. Gives that thread's own, for the flat tables. */
static tpi_timer *make_rows(const reckoning *r) {
    tpi_capture *capture = r->capture;
    tpi_profile *profile = capture->profile;
    tpi_timer *main_thread = TPI_NEW(&capture->scratch, tpi_timer, r->sums.count);
    sum_thread(r, tpi_main_thread);
    measure_run(capture);
    int64_t untimed = capture->now - capture->start + r->sums.by_path[0].of[TPI_EXCLUSIVE];
    profile->meta.untimed_seconds =
        tpi_spread_of(in_units(capture, TPI_EXCLUSIVE, (double)untimed), capture->rank);
    for (const tp_path *path = &tpi_top; main_thread && path; path = TPI_ACQUIRE(path->next)) {
        size_t slot = tpi_capture_slot(capture, path);
        if (slot >= r->sums.count)
            continue;
        tpi_tally own = {0}, *all = &r->tallies[slot];
        tpi_tally_add(&own, &r->sums.by_path[slot]);
        tpi_tally_add(all, &r->sums.by_path[slot]);
        size_t row = all->calls ? tpi_capture_row(capture, path) : TPI_NONE;
        if (row != TPI_NONE)
            fill_row(capture, &profile->timers[row], all);
        if (row != TPI_NONE && own.calls)
            fill_row(capture, &main_thread[row], &own);
        if (row != TPI_NONE)
            add_findings(capture, path, row);
    }
    return main_thread;
}

static void add_open(tpi_capture *capture, const tpi_thread *thread) {
    const tpi_node *node = tpi_thread_innermost(thread);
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
    tpi_hush hush;
    tpi_hush_begin(&hush);
    bool locked = tpi_threads_lock_to_read(capture->urgent);
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next)
        if (tpi_thread_is_alive(thread))
            add_open(capture, thread);
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    tpi_hush_end(&hush);
    return !capture->profile->pool.failed;
}

bool tpi_timers_capture(tpi_capture *capture) {
    tpi_hush hush;
    tpi_hush_begin(&hush);
    bool locked = tpi_threads_lock_to_read(capture->urgent);
    reckoning r = {.capture = capture, .sums.kept = &capture->kept};
    const tpi_timer *main_thread = tally_other_threads(&r) ? make_rows(&r) : NULL;
    capture->profile->synchronization = tpi_drawn_describe(capture->tick_seconds, capture->rank);
    tpi_profile_add_cost(capture->profile, tpi_costs_ticks() * capture->tick_seconds);
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    tpi_hush_end(&hush);
    return main_thread && !capture->profile->pool.failed &&
           tpi_profile_flatten(capture->profile, main_thread, capture->rank) &&
           tpi_timers_capture_open(capture);
}
