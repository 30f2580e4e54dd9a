#include "command/watch/interval.h"

#include "base/hash.h"
#include "core/analysis/trend.h"

/* In per cent. */
#define LEAST_SHARE 0.5

static double gain(const tpi_spread *before, const tpi_spread *now) {
    return tpi_figure(tpi_figure(now->avg) - tpi_figure(before->avg));
}

/* A reset leaves out all the time before it. */
static bool follows_on(const tpi_profile *before, const tpi_profile *now) {
    const tpi_meta *a = &before->meta, *b = &now->meta;
    return b->steps >= a->steps && !a->steps == !b->steps && gain(&a->seconds, &b->seconds) > 0 &&
           gain(&a->left_out_seconds, &b->left_out_seconds) < tpi_figure(a->seconds.avg);
}

static void rank_row(tpi_busiest *top, tpi_busy_timer row, double whole) {
    row.share = tpi_share(row.seconds, whole);
    if (!(row.share >= LEAST_SHARE))
        return;
    size_t at = top->count;
    for (; at && top->rows[at - 1].seconds < row.seconds; at--)
        if (at < TPI_BUSIEST_TIMERS)
            top->rows[at] = top->rows[at - 1];
    if (at < TPI_BUSIEST_TIMERS)
        top->rows[at] = row;
    top->count += top->count < TPI_BUSIEST_TIMERS;
}

static bool counts_collectives(const tpi_profile *profile) {
    return !profile->meta.steps && profile->series.count &&
           strcmp(profile->series.stretches[0].cut, TPI_CUT_AT_COLLECTIVES) == 0;
}

/* That of the rank that saved last. */
static tpi_pace pace_of(const tpi_profile *profile) {
    const tpi_series *series = &profile->series;
    uint64_t steps = counts_collectives(profile) ? series->stretches[series->count - 1].last_step
                                                 : profile->meta.steps;
    return (tpi_pace){(double)steps, tpi_figure(profile->meta.seconds.max)};
}

/* One index finds timers and functions by name. Two modules may each have a function of one name.
 */
enum { TIMER };

static uint64_t function_key(const tpi_function *function) {
    return tpi_hash_text(function->module, strlen(function->module)) | 1;
}

static bool index_rows(const tpi_profile *profile, tpi_index *names) {
    for (size_t i = 0; i < profile->flat.count; i++)
        if (tpi_index_add(names, TIMER, profile->flat.rows[i].name, i) == TPI_NONE)
            return false;
    for (size_t i = 0; i < profile->functions.count; i++)
        if (tpi_index_add(names, function_key(&profile->functions.rows[i]),
                          profile->functions.rows[i].name, i) == TPI_NONE)
            return false;
    return true;
}

static double cpu_seconds_in(const tpi_functions *functions) {
    double sum = 0;
    for (size_t i = 0; i < functions->count; i++)
        sum += functions->rows[i].seconds;
    return sum;
}

static void compare_functions(const tpi_functions *before, const tpi_index *names,
                              const tpi_functions *now, tpi_busiest *top) {
    double whole = cpu_seconds_in(now) - cpu_seconds_in(before);
    for (size_t i = 0; i < now->count; i++) {
        const tpi_function *row = &now->rows[i];
        size_t at = tpi_index_find(names, function_key(row), row->name);
        double seconds = row->seconds - (at == TPI_NONE ? 0 : before->rows[at].seconds);
        rank_row(top, (tpi_busy_timer){row->name, TPI_ABSENT, .seconds = TPI_MIN(seconds, whole)},
                 whole);
    }
}

/* False if a count has gone down, as when only some ranks have saved since a reset. */
static bool compare(const tpi_profile *before, const tpi_index *names, const tpi_profile *now,
                    tpi_interval *out) {
    static const tpi_timer none;
    tpi_pace run = pace_of(now), earlier = pace_of(before);
    *out = (tpi_interval){.seconds = gain(&before->meta.seconds, &now->meta.seconds),
                          .counts_collectives = counts_collectives(now),
                          .run = run,
                          .lately = {run.steps - earlier.steps, run.seconds - earlier.seconds}};
    for (size_t i = 0; i < now->flat.count; i++) {
        const tpi_timer *row = &now->flat.rows[i];
        size_t at = tpi_index_find(names, TIMER, row->name);
        const tpi_timer *old = at == TPI_NONE ? &none : &before->flat.rows[at];
        if (row->calls < old->calls)
            return false;
        rank_row(&out->timers,
                 (tpi_busy_timer){row->name, (double)(row->calls - old->calls),
                                  gain(&old->exclusive, &row->exclusive),
                                  .is_estimate = row->exclusive_error_seconds > 0},
                 out->seconds);
    }
    double untimed = gain(&before->meta.untimed_seconds, &now->meta.untimed_seconds);
    rank_row(&out->timers, (tpi_busy_timer){.calls = TPI_ABSENT, .seconds = untimed}, out->seconds);
    compare_functions(&before->functions, names, &now->functions, &out->functions);
    return true;
}

static void take_whole_run(const tpi_profile *now, tpi_interval *out) {
    static const tpi_profile nothing;
    compare(&nothing, &(tpi_index){0}, now, out);
    out->is_whole_run = true;
    if (now->series.count > 1 && (out->counts_collectives || !tpi_is_cut(&now->series))) {
        const tpi_stretch *last = &now->series.stretches[now->series.count - 1];
        out->lately = (tpi_pace){tpi_steps_in(last), tpi_figure(last->seconds.max)};
    }
}

bool tpi_interval_between(const tpi_profile *before, const tpi_profile *now, tpi_interval *out) {
    tpi_index names = {0};
    bool has_memory = !before || index_rows(before, &names);
    if (!before || !follows_on(before, now) || !compare(before, &names, now, out))
        take_whole_run(now, out);
    tpi_index_release(&names);
    return has_memory;
}
