/* Exclusive time by name. */
#include "core/analysis/analysis.h"
#include "core/profile/bounds.h"

#include <string.h>

enum { SHOWN = 5 };

typedef struct spot {
    const char *name;
    uint64_t calls, threads; /* the most threads on any of its paths */
    double seconds;          /* over all threads */
    tpi_spread spread;
    double error;
    bool exact; /* else only the mean is known, and `max` is a lower bound */
} spot;

static void add_path(spot *s, const tpi_timer *timer) {
    s->exact = !s->name;
    s->name = timer->name;
    s->calls += timer->calls;
    s->threads = TPI_MAX(s->threads, timer->threads);
    s->seconds += tpi_all_threads(timer, TPI_EXCLUSIVE);
    s->error = tpi_bounds_join(s->error, timer->exclusive_error_seconds);
    double mean = s->seconds / (double)s->threads;
    double max = TPI_MAX(tpi_most(&s->spread), tpi_most(&timer->exclusive));
    s->spread =
        s->exact ? timer->exclusive : (tpi_spread){mean, mean, TPI_MAX(mean, max), -1, true, 0};
}

/* The maximum of sums is not the sum of maxima. `row` has it for the main threads. */
static void refine(spot *s, const tpi_timer *row, uint64_t ranks) {
    if (s->exact)
        return;
    s->spread.max = TPI_MAX(s->spread.max, tpi_most(&row->exclusive));
    if (row->calls != s->calls || ranks == 1)
        return;
    s->exact = true;
    s->threads = ranks;
    s->spread = row->exclusive;
}

static size_t gather(tpi_analysis *a, spot *spots) {
    const tpi_profile *profile = &a->part;
    tpi_index index = {0};
    size_t count = 0;
    for (size_t i = 0; i < profile->timer_count && !a->pool.failed; i++) {
        const tpi_timer *timer = &profile->timers[i];
        if (!timer->threads || !tpi_name_matches(timer->name, a->options.filter) ||
            (profile->meta.from_log && strcmp(timer->name, TPI_LOG_OTHER) == 0))
            continue;
        size_t at = tpi_index_add(&index, 0, timer->name, count);
        a->pool.failed = at == TPI_NONE;
        count += at == count;
        if (at != TPI_NONE)
            add_path(&spots[at], timer);
    }
    for (size_t i = 0; i < profile->flat.count && profile->meta.threads + profile->meta.ranks > 2;
         i++) {
        size_t at = tpi_index_find(&index, 0, profile->flat.rows[i].name);
        if (at != TPI_NONE)
            refine(&spots[at], &profile->flat.rows[i], profile->meta.ranks);
    }
    tpi_index_release(&index);
    return count;
}

static bool is_hotter(const spot *a, const spot *b) {
    double first = tpi_most(&a->spread), second = tpi_most(&b->spread);
    return first != second ? first > second : strcmp(a->name, b->name) < 0;
}

tpi_sheet tpi_analyse_hot_spots(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    spot *spots = TPI_NEW(&a->pool, spot, a->part.timer_count);
    for (size_t count = spots ? gather(a, spots) : 0; count && sheet.count < SHOWN;) {
        spot *s = spots;
        for (size_t i = 1; i < count; i++)
            s = is_hotter(&spots[i], s) ? &spots[i] : s;
        if (tpi_most(&s->spread) < TPI_MAX(tpi_smallest_seconds(a), TPI_SMALLEST_FIGURE))
            break;
        tpi_line *line = tpi_line_add(a, &sheet, s->name, TPI_NONE);
        /* A mean over many threads would hide the one that has most of the time. */
        bool is_spread = s->exact ? s->threads > 1 || s->spread.min < s->spread.max
                                  : s->threads > 1 && s->spread.avg < s->spread.max;
        tpi_line_spread(a, line, &s->spread, is_spread);
        line->of[TPI_COL_ERROR] = tpi_bound(s->error);
        line->of[TPI_COL_CALLS] = (double)s->calls;
        line->of[TPI_COL_SHARE] = tpi_share(s->spread.max, a->whole->meta.seconds.max);
        *s = spots[--count];
    }
    return sheet;
}
