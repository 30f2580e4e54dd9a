#include "command/html/plots.h"

#include "base/escape.h"
#include "core/analysis/trend.h"

#include <string.h>

enum { FEWEST_POINTS = 2, TIMERS_DRAWN = 4, ARENAS_DRAWN = 4 };
/* A timer with less than this share of the steps outside its tracked children gets no curve. */
#define LEAST_OWN_SHARE 0.03
#define BRIEFEST_SHARE 0.002 /* of the run */

/* A plot has a point for each stretch or single step from `first` to before `end`. */
typedef struct drawing {
    tpi_text *out;
    const tpi_profile *profile;
    const tpi_series *series;
    bool is_cut; /* steps mean nothing to the reader, so the axis is the run's time */
    size_t first, end;
    size_t plots, curves; /* so far */
} drawing;

/* A point's figure, or TPI_ABSENT. `source` is what the curve is of. */
typedef double point_figure(const drawing *d, const void *source, size_t i);

static void put_column(drawing *d, const char *key, point_figure *figure, const void *source) {
    tpi_printf(d->out, ",\"%s\":[", key);
    for (size_t i = d->first; i < d->end; i++) {
        double value = figure(d, source, i);
        tpi_put(d->out, i > d->first ? "," : "");
        if (value < 0)
            tpi_put(d->out, "null");
        else
            tpi_printf(d->out, "%.17g", tpi_figure(value));
    }
    tpi_put(d->out, "]");
}

static void begin_plot(drawing *d, const char *kind, size_t first, size_t end, point_figure *x) {
    d->first = first;
    d->end = end;
    d->curves = 0;
    tpi_printf(d->out, "%s{\"kind\":\"%s\",\"by_time\":%s", d->plots++ ? "," : "", kind,
               d->is_cut ? "true" : "false");
    put_column(d, "x", x, NULL);
}

/* The curve stays open for more columns. */
static void begin_curve(drawing *d, const char *kind, const char *name, point_figure *y,
                        const void *source) {
    tpi_printf(d->out, "%s{\"kind\":\"%s\",\"name\":", d->curves++ ? "}," : ",\"curves\":[", kind);
    tpi_put_json(d->out, name);
    put_column(d, "y", y, source);
}

static void begin_timer_curve(drawing *d, size_t timer, point_figure *y, const void *source) {
    begin_curve(d, "timer", d->profile->timers[timer].name, y, source);
    tpi_printf(d->out, ",\"timer\":%zu", timer);
}

static void end_plot(drawing *d) {
    tpi_put(d->out, d->curves ? "}]}" : ",\"curves\":[]}");
}

static bool has_finding(const tpi_profile *profile, size_t timer, const char *kind) {
    for (size_t i = 0; i < profile->finding_count; i++)
        if (profile->findings[i].timer == timer && strcmp(profile->findings[i].kind, kind) == 0)
            return true;
    return false;
}

/* Takes the heaviest out of `weights`. TPI_NONE if none is above 0. */
static size_t take_heaviest(double *weights, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = weights[i] > weights[best] ? i : best;
    if (!count || weights[best] <= 0)
        return TPI_NONE;
    weights[best] = 0;
    return best;
}

/* Places on the axis. */

static double first_step(const drawing *d, const void *unused, size_t i) {
    (void)unused;
    return (double)d->series->stretches[i].first_step;
}

static double last_step(const drawing *d, const void *unused, size_t i) {
    (void)unused;
    return (double)d->series->stretches[i].last_step;
}

static double at_end(const drawing *d, const void *unused, size_t i) {
    double seconds = 0;
    for (size_t j = 0; j <= i; j++)
        seconds += tpi_figure(d->series->stretches[j].seconds.avg);
    return d->is_cut ? seconds : last_step(d, unused, i);
}

static double at_middle(const drawing *d, const void *unused, size_t i) {
    const tpi_stretch *stretch = &d->series->stretches[i];
    return at_end(d, unused, i) -
           (d->is_cut ? tpi_figure(stretch->seconds.avg) : tpi_steps_in(stretch) - 1) / 2;
}

static void put_ranges(drawing *d) {
    if (d->is_cut)
        return;
    put_column(d, "first", first_step, NULL);
    put_column(d, "last", last_step, NULL);
}

/* Time. */

static double mean_step(const drawing *d, const void *unused, size_t i) {
    (void)unused;
    const tpi_stretch *stretch = &d->series->stretches[i];
    return tpi_quotient(tpi_most(&stretch->seconds), tpi_steps_in(stretch));
}

static double longest_step(const drawing *d, const void *unused, size_t i) {
    (void)unused;
    const tpi_slow_step *slowest = &d->series->stretches[i].slowest;
    return slowest->step ? tpi_figure(slowest->seconds) : TPI_ABSENT;
}

/* Cuts can be microseconds apart, and their ratios would draw spikes that mean nothing. */
static bool is_too_brief(const drawing *d, size_t i) {
    return d->is_cut &&
           d->series->stretches[i].seconds.avg < BRIEFEST_SHARE * d->profile->meta.seconds.avg;
}

static double timer_part(const drawing *d, const void *values, size_t i) {
    if (is_too_brief(d, i))
        return TPI_ABSENT;
    const tpi_stretch *stretch = &d->series->stretches[i];
    double seconds = tpi_mean((const tpi_spread *)values + i);
    return d->is_cut ? tpi_share(seconds, stretch->seconds.avg)
                     : tpi_quotient(seconds, tpi_steps_in(stretch));
}

static double total_of(const drawing *d, const tpi_track *track) {
    double seconds = 0;
    for (size_t i = d->first; i < d->end; i++)
        seconds += tpi_figure(track->values[i].avg);
    return seconds;
}

/* A timer that only passes its time down would repeat its child's curve. */
static double weight_of(const drawing *d, const tpi_track *track, double whole) {
    if (has_finding(d->profile, track->timer, TPI_SLOWDOWN))
        return 2 * whole;
    double own = total_of(d, track);
    for (size_t i = 0; i < d->series->timer_count; i++)
        if (d->profile->timers[d->series->timers[i].timer].parent == track->timer)
            own -= total_of(d, &d->series->timers[i]);
    return own >= LEAST_OWN_SHARE * whole ? own : 0;
}

/* Step 1 is left out, because the start-up that it holds would flatten the rest. */
static void put_time(drawing *d) {
    const tpi_series *series = d->series;
    begin_plot(d, d->is_cut ? "share" : "time", !d->is_cut, series->count, at_middle);
    put_ranges(d);
    if (!d->is_cut)
        begin_curve(d, "step", "", mean_step, NULL);
    if (!d->is_cut && tpi_steps_in(&series->stretches[1]) > 1)
        begin_curve(d, "longest", "", longest_step, NULL);
    double whole = 0, weights[TPI_TIMER_TRACKS];
    for (size_t i = d->first; i < d->end; i++)
        whole += tpi_figure(series->stretches[i].seconds.avg);
    size_t count = TPI_MIN(series->timer_count, TPI_COUNT(weights));
    for (size_t i = 0; i < count; i++)
        weights[i] = weight_of(d, &series->timers[i], whole);
    for (size_t n = 0, i; n < TIMERS_DRAWN && (i = take_heaviest(weights, count)) != TPI_NONE; n++)
        begin_timer_curve(d, series->timers[i].timer, timer_part, series->timers[i].values);
    end_plot(d);
}

/* Memory. With no `values`, these are of the process. */

static const tpi_spread *bytes_at(const drawing *d, const tpi_spread *values, size_t i) {
    return values ? &values[i] : &d->series->stretches[i].resident_bytes;
}

static double most_bytes(const drawing *d, const void *values, size_t i) {
    return tpi_most(bytes_at(d, values, i));
}

static double least_bytes(const drawing *d, const void *values, size_t i) {
    const tpi_spread *bytes = bytes_at(d, values, i);
    return bytes->measured ? tpi_figure(bytes->min) : TPI_ABSENT;
}

static double highest_bytes(const drawing *d, const tpi_spread *values) {
    double most = 0;
    for (size_t i = d->first; i < d->end; i++)
        most = TPI_MAX(most, most_bytes(d, values, i));
    return most;
}

static void put_bytes(drawing *d, const char *kind, const char *name, const tpi_spread *values) {
    begin_curve(d, kind, name, most_bytes, values);
    if (d->profile->meta.ranks > 1)
        put_column(d, "low", least_bytes, values);
}

static void put_memory(drawing *d) {
    const tpi_track *arenas = d->series->arenas;
    begin_plot(d, "memory", 0, d->series->count, at_end);
    if (highest_bytes(d, NULL) > 0)
        put_bytes(d, "resident", "", NULL);
    double weights[TPI_ARENA_TRACKS];
    size_t count = TPI_MIN(d->series->arena_count, TPI_COUNT(weights));
    for (size_t i = 0; i < count; i++)
        weights[i] = highest_bytes(d, arenas[i].values);
    for (size_t n = 0, i; n < ARENAS_DRAWN && (i = take_heaviest(weights, count)) != TPI_NONE; n++)
        put_bytes(d, "arena", arenas[i].name, arenas[i].values);
    end_plot(d);
}

/* Imbalance. With `singles` these are of the single steps, and else of the stretches. */

static const tpi_spread *work_at(const drawing *d, const tpi_single_step *singles, size_t i) {
    return singles ? &singles[i].work_seconds : &d->series->stretches[i].work_seconds;
}

static double work_imbalance(const drawing *d, const void *singles, size_t i) {
    const tpi_spread *work = work_at(d, singles, i);
    return is_too_brief(d, i) ? TPI_ABSENT : tpi_quotient(tpi_most(work), tpi_mean(work));
}

static double slow_rank(const drawing *d, const void *singles, size_t i) {
    const tpi_spread *work = work_at(d, singles, i);
    return work->measured && work->max > work->min ? work->max_rank : TPI_ABSENT;
}

static double single_step(const drawing *d, const void *unused, size_t i) {
    (void)unused;
    return (double)d->series->singles[i].step;
}

static double timer_imbalance(const drawing *d, const void *times, size_t i) {
    (void)d;
    const tpi_single_time *time = (const tpi_single_time *)times + i;
    return tpi_quotient(tpi_figure(time->max), tpi_figure(time->mean));
}

/* Only single steps show a slow rank that changes. But those between collectives are mostly too
 * short for their ratios to matter. */
static void put_imbalance(drawing *d) {
    const tpi_series *series = d->series;
    const tpi_single_step *singles = series->singles;
    size_t end = series->single_count, first = end && singles[0].step == 1;
    end -= end && singles[end - 1].step == 0;
    if (d->is_cut || end < first + FEWEST_POINTS) {
        singles = NULL;
        begin_plot(d, "imbalance", 1, series->count, at_middle);
        put_ranges(d);
    } else {
        begin_plot(d, "imbalance", first, end, single_step);
    }
    put_column(d, "rank", slow_rank, singles);
    if (work_at(d, singles, d->first)->measured)
        begin_curve(d, "work", "", work_imbalance, singles);
    for (size_t i = 0; singles && i < series->single_timer_count && d->curves < TIMERS_DRAWN; i++) {
        const tpi_single_timer *one = &series->single_timers[i];
        if (has_finding(d->profile, one->timer, TPI_IMBALANCE))
            begin_timer_curve(d, one->timer, timer_imbalance, one->times);
    }
    end_plot(d);
}

void tpi_put_plots(tpi_text *out, const tpi_profile *profile) {
    drawing d = {out, profile, &profile->series, .is_cut = tpi_is_cut(&profile->series)};
    tpi_put(out, "[");
    if (profile->series.count > FEWEST_POINTS) {
        put_time(&d);
        put_memory(&d);
        if (profile->meta.ranks > 1)
            put_imbalance(&d);
    }
    tpi_put(out, "]");
}
