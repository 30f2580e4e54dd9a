/* Exclusive time by name; that of the synchronized steps, if some were. */
#include "base/sort.h"
#include "core/analysis/analysis.h"
#include "core/analysis/singles.h"
#include "core/analysis/synchronized.h"
#include "core/profile/bounds.h"

#include <string.h>

enum { SHOWN = 5 };
static const double ROUNDING = 1e-9;

typedef struct spot {
    const char *name;
    uint64_t calls, threads; /* the most threads on any of its paths */
    uint64_t ranks;          /* likewise */
    double seconds;          /* over all threads */
    double as_it_ran;        /* the part of that on paths that no synchronized step saw */
    double means;            /* of its paths, as the tree shows them */
    tpi_spread spread;
    double error;
    bool exact;      /* else only the mean is known, and `max` is a lower bound */
    bool counts_all; /* ranks in its spread, also those that lack the name */
} spot;

static void add_path(spot *s, const tpi_profile *profile, const tpi_timer *timer) {
    s->exact = !s->name;
    s->name = timer->name;
    s->calls += timer->calls;
    s->threads = TPI_MAX(s->threads, timer->threads);
    s->ranks = TPI_MAX(s->ranks, timer->ranks);
    s->seconds += tpi_all_threads(timer, TPI_EXCLUSIVE);
    s->means += tpi_mean_of_all(profile, timer, &timer->exclusive);
    if (!timer->metrics[TPI_SYNCHRONIZED].measured)
        s->as_it_ran += tpi_all_threads(timer, TPI_EXCLUSIVE);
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
    s->counts_all = true;
}

/* A depth chooses the names, but each has the time of all its paths. */
static size_t gather(tpi_analysis *a, const tpi_profile *profile, spot *spots) {
    tpi_index index = {0};
    size_t count = 0;
    for (size_t i = 0; i < a->part.timer_count && !a->pool.failed; i++) {
        const tpi_timer *timer = &a->part.timers[i];
        if (!timer->threads || !tpi_name_matches(timer->name, a->options.filter) ||
            (profile->meta.from_log && strcmp(timer->name, TPI_LOG_OTHER) == 0))
            continue;
        size_t at = tpi_index_add(&index, 0, timer->name, count);
        a->pool.failed = at == TPI_NONE;
        count += at == count;
    }
    for (size_t i = 0; i < profile->timer_count; i++) {
        size_t at = tpi_index_find(&index, 0, profile->timers[i].name);
        if (at != TPI_NONE && profile->timers[i].threads)
            add_path(&spots[at], profile, &profile->timers[i]);
    }
    for (size_t i = 0; i < profile->flat.count && profile->meta.threads + profile->meta.ranks > 2;
         i++) {
        size_t at = tpi_index_find(&index, 0, profile->flat.rows[i].name);
        if (at != TPI_NONE)
            refine(&spots[at], &profile->flat.rows[i], profile->meta.ranks);
    }
    tpi_index_release(&index);
    return a->pool.failed ? 0 : count;
}

static bool is_hotter(const spot *a, const spot *b) {
    double first = tpi_most(&a->spread), second = tpi_most(&b->spread);
    return first != second ? first > second : strcmp(a->name, b->name) < 0;
}

static int by_mean(const void *left, const void *right, const void *unused) {
    const tpi_line *a = left, *b = right;
    (void)unused;
    if (a->of[TPI_COL_MEAN] != b->of[TPI_COL_MEAN])
        return a->of[TPI_COL_MEAN] > b->of[TPI_COL_MEAN] ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* Gives the run's length on those terms. A flat row may hold only some of a name's paths. */
static double synchronize(tpi_analysis *a, tpi_profile *view) {
    const tpi_synchronization *run = &view->synchronization;
    view->timers = tpi_timers_as_synchronized(&a->pool, view->timers, view->timer_count);
    view->timer_count = view->timers ? view->timer_count : 0;
    view->flat.count = 0;
    double longer = run->step_seconds.measured ? tpi_figure(run->synchronized_step_seconds.avg) -
                                                     tpi_figure(run->step_seconds.avg)
                                               : 0;
    return tpi_figure(view->meta.seconds.avg) +
           tpi_figure(longer) * tpi_figure((double)view->meta.steps - (double)run->steps);
}

tpi_sheet tpi_analyse_hot_spots(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    spot *spots = TPI_NEW(&a->pool, spot, a->part.timer_count);
    tpi_profile view = *a->whole;
    double run = view.synchronization.steps ? synchronize(a, &view) : view.meta.seconds.avg;
    for (size_t count = spots ? gather(a, &view, spots) : 0; count && sheet.count < SHOWN;) {
        spot *s = spots;
        for (size_t i = 1; i < count; i++)
            s = is_hotter(&spots[i], s) ? &spots[i] : s;
        if (tpi_most(&s->spread) < TPI_MAX(tpi_smallest_seconds(a), TPI_SMALLEST_FIGURE))
            break;
        tpi_line *line = tpi_line_add(a, &sheet, s->name, TPI_NONE);
        if (!s->counts_all)
            s->spread = tpi_spread_over_all(s->spread, s->ranks, view.meta.ranks);
        /* A path with many threads must not thin out the others. The means of paths that ran at
         * once do not add up, and so the most of any thread limits their sum. */
        if (!s->exact)
            s->spread.avg = TPI_MAX(s->spread.avg, TPI_MIN(s->means, s->spread.max));
        bool is_spread = s->exact ? s->threads > 1 || s->spread.min < s->spread.max
                                  : s->spread.avg < s->spread.max * (1 - ROUNDING);
        tpi_line_spread(a, line, &s->spread, is_spread);
        line->is_as_it_ran = view.synchronization.steps && s->as_it_ran > s->seconds / 2;
        line->of[TPI_COL_ERROR] = tpi_bound(s->error);
        line->of[TPI_COL_CALLS] = tpi_calls_per_rank((double)s->calls, s->ranks);
        line->of[TPI_COL_SHARE] = tpi_share(tpi_mean(&s->spread), run);
        *s = spots[--count];
    }
    tpi_sort(sheet.lines, sheet.count, sizeof *sheet.lines, by_mean, NULL);
    return sheet;
}
