/* The names with the most exclusive time, whoever called them. */
#include "core/analysis/select.h"
#include "core/text/sections.h"

#include <string.h>

enum { SHOWN = 5 };
enum { CALLS, MIN, MEAN, MAX, IMBALANCE, RANK, SHARE };

typedef struct spot {
    const char *name;
    uint64_t calls, threads; /* the most threads on any of its paths */
    double seconds;          /* over all threads */
    tpi_spread spread;
    bool exact; /* else only the mean is known, and `max` is a lower bound */
} spot;

static void add_path(spot *s, const tpi_timer *timer) {
    s->exact = !s->name;
    s->name = timer->name;
    s->calls += timer->calls;
    s->threads = TPI_MAX(s->threads, timer->threads);
    s->seconds += tpi_figure(timer->exclusive.avg) * (double)timer->threads;
    double mean = s->seconds / (double)s->threads;
    double max = TPI_MAX(tpi_figure(s->spread.max), tpi_figure(timer->exclusive.max));
    s->spread =
        s->exact ? timer->exclusive : (tpi_spread){mean, mean, TPI_MAX(mean, max), -1, true};
    s->spread.max = tpi_figure(s->spread.max);
}

/* The maximum of sums is not the sum of maxima. `flat` has it, if only main threads took part. */
static void refine(spot *s, const tpi_timer *row, uint64_t ranks) {
    if (s->exact || row->calls != s->calls || ranks == 1)
        return;
    s->exact = true;
    s->threads = ranks;
    s->spread = row->exclusive;
    s->spread.max = tpi_figure(s->spread.max);
}

static size_t gather(tpi_page *page, spot *spots) {
    const tpi_profile *profile = page->profile;
    tpi_index index = {0};
    size_t count = 0;
    for (size_t i = 0; i < profile->timer_count && !page->failed; i++) {
        const tpi_timer *timer = &profile->timers[i];
        if (!timer->threads || !tpi_name_matches(timer->name, page->options.filter) ||
            (profile->meta.from_log && strcmp(timer->name, TPI_LOG_OTHER) == 0))
            continue;
        size_t at = tpi_index_add(&index, 0, timer->name, count);
        page->failed = at == TPI_NONE;
        count += at == count;
        if (at != TPI_NONE)
            add_path(&spots[at], timer);
    }
    for (size_t i = 0; i < profile->flat.count && profile->meta.ranks > 1; i++) {
        size_t at = tpi_index_find(&index, 0, profile->flat.rows[i].name);
        if (at != TPI_NONE)
            refine(&spots[at], &profile->flat.rows[i], profile->meta.ranks);
    }
    tpi_index_release(&index);
    return count;
}

static bool is_hotter(const spot *a, const spot *b) {
    if (a->spread.max != b->spread.max)
        return a->spread.max > b->spread.max;
    return strcmp(a->name, b->name) < 0;
}

/* Moves the hottest to the front, and gives how many are worth showing. */
static size_t pick(spot *spots, size_t count, double smallest) {
    size_t picked = 0;
    for (; picked < TPI_MIN(count, (size_t)SHOWN); picked++) {
        size_t best = picked;
        for (size_t i = picked + 1; i < count; i++)
            best = is_hotter(&spots[i], &spots[best]) ? i : best;
        spot hottest = spots[best];
        if (hottest.spread.max < smallest || hottest.spread.max == 0)
            break;
        spots[best] = spots[picked];
        spots[picked] = hottest;
    }
    return picked;
}

void tpi_write_hot_spots(tpi_page *page) {
    spot *spots = TPI_NEW(&page->scratch, spot, page->profile->timer_count);
    size_t count = spots ? pick(spots, gather(page, spots), tpi_page_smallest(page)) : 0;
    tpi_table table = {.title = "Hot spots",
                       .headings = {"calls", NULL, "exclusive", "max", NULL, "rank", "% run"}};
    for (size_t i = 0; i < count; i++) {
        const spot *s = &spots[i];
        bool several = s->exact && (s->threads > 1 || s->spread.min < s->spread.max);
        tpi_row row = {.name = s->name,
                       .bar = tpi_share(s->spread.max, page->whole->meta.seconds.max)};
        row.cells[CALLS] = tpi_count_cell(s->calls);
        tpi_spread_cells(page, row.cells + MIN, &s->spread, tpi_time_cell, several);
        row.cells[SHARE] = tpi_share_cell(row.bar);
        table.headings[MEAN] = several ? "excl. mean" : table.headings[MEAN];
        tpi_table_add(&table, &row);
    }
    tpi_page_table(page, &table);
}
