/* The timer tree; for a log, the flat tables of the run and its regions. */
#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

/* A timer is marked if its mean call is shorter than this many times the cost of timing it. */
enum { DISTORTED_BELOW = 10, NAME_COLUMNS = 80 };
enum { CALLS, THREADS, MIN, MEAN, MAX, IMBALANCE, RANK, EXCLUSIVE, SHARE };

typedef struct tree {
    tpi_page *page;
    const tpi_timer *timers;
    tpi_table table;
    bool several;       /* some timer ran on more than one thread */
    bool count_threads; /* and the header does not already say on how many */
    bool marked;
} tree;

static bool is_several(const tpi_timer *timer) {
    return timer->threads > 1 ||
           tpi_figure(timer->inclusive.min) < tpi_figure(timer->inclusive.max);
}

static bool is_distorted(const tpi_timer *timer, double cost) {
    return tpi_figure(timer->inclusive.avg) * (double)timer->threads <
           DISTORTED_BELOW * tpi_figure(cost) * (double)timer->calls;
}

static void add_times(tree *t, tpi_row *row, const tpi_timer *timer, bool several) {
    row->bar = tpi_share(timer->inclusive.max, t->page->whole->meta.seconds.max);
    tpi_spread_cells(t->page, row->cells + MIN, &timer->inclusive, tpi_time_cell, several);
    row->cells[EXCLUSIVE] = tpi_time_cell(timer->exclusive.avg);
    row->cells[SHARE] = tpi_share_cell(row->bar);
}

static void show_timer(void *context, size_t branch, const tpi_indent *indent) {
    tree *t = context;
    const tpi_timer *timer = &t->timers[branch];
    tpi_row row = {.indent = *indent, .name = timer->name};
    if (timer->calls || timer->threads) {
        row.note = is_distorted(timer, t->page->whole->meta.timer_cost) ? " *" : NULL;
        row.cells[CALLS] = tpi_count_cell(timer->calls);
        if (t->count_threads)
            row.cells[THREADS] = tpi_count_cell(timer->threads);
        add_times(t, &row, timer, is_several(timer));
    }
    t->marked |= row.note != NULL;
    tpi_table_add(&t->table, &row);
}

/* Only means add up, so the row has no minimum or maximum. */
static void show_other(void *context, const size_t *folded, size_t count, tpi_row *row) {
    tree *t = context;
    tpi_timer sum = {.threads = 1};
    double inclusive = 0, exclusive = 0;
    for (size_t i = 0; i < count; i++) {
        const tpi_timer *timer = &t->timers[folded[i]];
        sum.calls += timer->calls;
        sum.threads = TPI_MAX(sum.threads, timer->threads);
        inclusive += tpi_figure(timer->inclusive.avg) * (double)timer->threads;
        exclusive += tpi_figure(timer->exclusive.avg) * (double)timer->threads;
    }
    sum.inclusive = tpi_spread_of(inclusive / (double)sum.threads, -1);
    sum.exclusive = tpi_spread_of(exclusive / (double)sum.threads, -1);
    row->cells[CALLS] = tpi_count_cell(sum.calls);
    add_times(t, row, &sum, false);
    tpi_table_add(&t->table, row);
}

static void show_untimed(tree *t) {
    const tpi_meta *meta = &t->page->whole->meta;
    tpi_timer untimed = {.inclusive = meta->untimed_seconds, .exclusive = meta->untimed_seconds};
    tpi_row row = {.name = "(untimed)"};
    add_times(t, &row, &untimed, meta->ranks > 1);
    tpi_table_add(&t->table, &row);
}

/* Writes the table of `profile`'s timers. */
static tree write_table(tpi_page *page, const tpi_profile *profile, const char *title) {
    const tpi_meta *meta = &page->whole->meta;
    tree t = {.page = page, .timers = profile->timers, .several = meta->ranks > 1};
    for (size_t i = 0; i < profile->timer_count; i++) {
        t.several |= is_several(&t.timers[i]);
        t.count_threads |= t.timers[i].threads && t.timers[i].threads != meta->ranks;
    }
    t.table = (tpi_table){title,
                          {"calls", meta->threads > meta->ranks ? "threads" : "ranks", "min",
                           t.several ? "mean" : "inclusive", "max", "imb.", "rank",
                           t.several ? "excl." : "exclusive", "% run"},
                          .expendable = 1U << THREADS};
    tpi_outline outline = {.branches =
                               tpi_timer_branches(profile, page->options.sort, &page->scratch),
                           .count = profile->timer_count,
                           .smallest = tpi_page_smallest(page),
                           .fewest = 1,
                           .context = &t,
                           .show = show_timer,
                           .show_other = show_other};
    for (size_t i = 0; meta->from_log && outline.branches && i < outline.count; i++)
        if (strcmp(t.timers[i].name, TPI_LOG_OTHER) == 0)
            outline.branches[i].key = -1;
    page->failed |= !tpi_outline_walk(&outline);
    if (!meta->from_log && !page->options.filter)
        show_untimed(&t);
    tpi_page_table(page, &t.table);
    return t;
}

static void write_region(tpi_page *page, const tpi_region *region) {
    uint64_t ranks = page->whole->meta.ranks;
    tpi_profile flat = {.timers = TPI_NEW(&page->scratch, tpi_timer, region->flat.count)};
    for (size_t i = 0; flat.timers && i < region->flat.count; i++) {
        flat.timers[i] = region->flat.rows[flat.timer_count++];
        flat.timers[i].parent = TPI_NONE;
        flat.timers[i].threads = flat.timers[i].ranks = ranks;
    }
    tpi_text title = {0};
    tpi_put(&title, "Region ");
    tpi_put_name(&title, region->name, NAME_COLUMNS);
    page->failed |= title.failed;
    write_table(page, &flat, tpi_text_string(&title));
    tpi_text_release(&title);
}

/* The cost falls on each thread separately, so it is that of a thread that enters every timer. */
static void write_cost(tpi_page *page) {
    const tpi_profile *profile = page->whole;
    double calls = 0, cost = tpi_figure(profile->meta.timer_cost);
    for (size_t i = 0; i < profile->timer_count; i++)
        calls += (double)profile->timers[i].calls /
                 (double)TPI_MAX(profile->timers[i].threads, (uint64_t)1);
    if (cost == 0 || calls == 0)
        return;
    double seconds = TPI_MIN(calls * cost, tpi_figure(profile->meta.seconds.max));
    double share = tpi_share(seconds, profile->meta.seconds.max);
    tpi_page_print(page, "Profiler's own cost: about %s%s, %s%.*f %% of the run (%s a call).",
                   tpi_trimmed(tpi_time_cell(seconds)).text,
                   profile->meta.threads > 1 ? " a thread" : "", share < 0.01 ? "under " : "",
                   share < 1 ? 2 : 1, TPI_MAX(share, 0.01), tpi_trimmed(tpi_time_cell(cost)).text);
}

void tpi_write_timers(tpi_page *page) {
    const tpi_profile *profile = page->profile;
    tree t = write_table(page, profile, profile->meta.from_log ? "Timers (flat)" : "Timers");
    if (t.several && profile->timer_count)
        tpi_page_print(page, "Inclusive time over %s. imb. is max / mean; %% run is of the max%s.",
                       profile->meta.threads > profile->meta.ranks ? "threads" : "ranks",
                       t.table.widths[RANK] ? "; rank is the slowest" : "");
    if (t.marked)
        tpi_page_print(page, "* So short that the cost of timing it distorts its time.");
    write_cost(page);
    for (size_t i = 0; profile->meta.from_log && i < profile->region_count; i++)
        write_region(page, &profile->regions[i]);
}
