/* Joins the jobs' series end to end. A later job's steps are numbered on from the earlier ones'. */
#include "command/sum/parts.h"
#include "core/analysis/singles.h"
#include "core/profile/flatten.h"
#include "core/profile/series_trim.h"

enum { MOST_STRETCHES = 130 };

/* A job that has a part in the joined series. */
typedef struct series_leg {
    const tpi_summand *part;
    const tpi_series *series;
    uint64_t steps_before;
    size_t *places;        /* the sum's stretch of each of its own */
    size_t *single_places; /* likewise; TPI_NONE if it is not kept */
} series_leg;

typedef struct series_joiner {
    tpi_profile *sum;
    tpi_pool *pool;
    series_leg *legs;
    size_t count;
    uint64_t steps;
} series_joiner;

static uint64_t steps_in(const tpi_series *series) {
    return series->stretches[series->count - 1].last_step;
}

/* A job that died before its first step has nothing to join. Other kinds of step do not mix. */
static bool find_legs(series_joiner *j, const tpi_summand *parts, size_t count) {
    for (const tpi_summand *part = parts; part < parts + count; part++) {
        const tpi_series *series = &part->job->series;
        if (j->sum->meta.steps && !part->job->meta.steps)
            continue;
        if (!series->count || steps_in(series) > INT64_MAX - j->steps ||
            (j->count && strcmp(series->stretches->cut, j->legs->series->stretches->cut) != 0))
            return false;
        j->legs[j->count++] =
            (series_leg){part, series, j->steps, TPI_NEW(j->pool, size_t, series->count),
                         TPI_NEW(j->pool, size_t, series->single_count)};
        j->steps += steps_in(series);
    }
    return j->count && !j->pool->failed;
}

static void extend(tpi_stretch *stretch, const tpi_stretch *next) {
    stretch->last_step = next->last_step;
    tpi_add_spread(&stretch->seconds, &next->seconds);
    tpi_add_spread(&stretch->queued_seconds, &next->queued_seconds);
    tpi_add_spread(&stretch->synchronizing_seconds, &next->synchronizing_seconds);
    tpi_add_spread(&stretch->work_seconds, &next->work_seconds);
    stretch->resident_bytes = next->resident_bytes;
    if (next->slowest.seconds > stretch->slowest.seconds)
        stretch->slowest = next->slowest;
}

/* Where they would be too many, narrow ones are taken together. A job's first step, which has its
 * start-up, stays alone. */
static void join_stretches(const series_joiner *j) {
    tpi_series *joined = &j->sum->series;
    size_t all = 0;
    for (size_t l = 0; l < j->count; l++)
        all += j->legs[l].series->count;
    uint64_t width = all > MOST_STRETCHES ? j->steps / (MOST_STRETCHES / 2) : 0;
    joined->stretches = TPI_NEW(j->pool, tpi_stretch, all);
    for (const series_leg *leg = j->legs; joined->stretches && leg < j->legs + j->count; leg++) {
        for (size_t i = 0; i < leg->series->count; i++) {
            tpi_stretch next = leg->series->stretches[i];
            next.first_step += leg->steps_before;
            next.last_step += leg->steps_before;
            next.slowest.step += next.slowest.step ? leg->steps_before : 0;
            next.slowest.timer = tpi_summed_row(leg->part, next.slowest.timer);
            tpi_stretch *last = i > 1 ? &joined->stretches[joined->count - 1] : NULL;
            if (last && next.last_step - last->first_step < width)
                extend(last, &next);
            else
                joined->stretches[joined->count++] = next;
            leg->places[i] = joined->count - 1;
        }
    }
}

/* The share of the job's time that each of the sum's timers has. One that a job did not keep is
 * taken to be spread evenly over it. NULL if memory ran out. */
static double *even_shares(const series_joiner *j, const series_leg *leg, tpi_pool *scratch) {
    const tpi_profile *job = leg->part->job;
    double *shares = TPI_NEW(scratch, double, j->sum->timer_count);
    for (size_t i = 0; shares && i < job->timer_count; i++)
        shares[leg->part->rows[i]] =
            tpi_share(tpi_mean_of_all(job, &job->timers[i], &job->timers[i].inclusive),
                      job->meta.seconds.avg) /
            100;
    j->pool->failed |= !shares;
    return shares;
}

static tpi_track *track_of(const series_joiner *j, tpi_track **tracks, size_t *count,
                           tpi_track wanted) {
    for (tpi_track *track = *tracks; track && track < *tracks + *count; track++)
        if (track->timer == wanted.timer && strcmp(track->name, wanted.name) == 0)
            return track;
    wanted.values = TPI_NEW(j->pool, tpi_spread, j->sum->series.count);
    TPI_APPEND(j->pool, *tracks, *count, wanted);
    return j->pool->failed ? NULL : *tracks + *count - 1;
}

static void fill_track(const series_leg *leg, tpi_track *track, double even_share) {
    const tpi_series *series = leg->series;
    const tpi_spread *own = NULL;
    for (size_t t = 0; t < series->timer_count; t++)
        if (leg->part->rows[series->timers[t].timer] == track->timer)
            own = series->timers[t].values;
    for (size_t i = 0; i < series->count; i++) {
        tpi_spread value =
            own ? own[i] : tpi_spread_of(even_share * series->stretches[i].seconds.avg, -1);
        if (i && leg->places[i] == leg->places[i - 1])
            tpi_add_spread(&track->values[leg->places[i]], &value);
        else
            track->values[leg->places[i]] = value;
    }
}

static void list_tracks(const series_joiner *j, const series_leg *leg) {
    tpi_series *joined = &j->sum->series;
    const tpi_series *series = leg->series;
    for (size_t t = 0; t < series->timer_count; t++)
        track_of(j, &joined->timers, &joined->timer_count,
                 (tpi_track){"", leg->part->rows[series->timers[t].timer], NULL});
    for (size_t a = 0; a < series->arena_count; a++) {
        tpi_track *track = track_of(j, &joined->arenas, &joined->arena_count,
                                    (tpi_track){series->arenas[a].name, TPI_NONE, NULL});
        for (size_t i = 0; track && i < series->count; i++)
            track->values[leg->places[i]] = series->arenas[a].values[i];
    }
}

static double sampled_share(const tpi_series *series) {
    double sampled = 0, others = (double)steps_in(series);
    for (size_t i = 0; i < series->single_count; i++) {
        sampled += tpi_is_sampled(&series->singles[i], 0);
        others -= series->singles[i].step && !tpi_is_sampled(&series->singles[i], 0);
    }
    return sampled > 0 ? sampled / others : 1;
}

/* From 0 to 1. Multiples of the golden ratio fall in with no period of the program's. */
static double lot_of(uint64_t step) {
    return (double)(step * 0x9E3779B97F4A7C15U >> 32) * 0x1p-32;
}

static void add_tail(tpi_single_step *tail, const tpi_single_step *later) {
    tpi_add_spread(&tail->seconds, &later->seconds);
    tpi_add_spread(&tail->work_seconds, &later->work_seconds);
    tpi_add_spread(&tail->queued_seconds, &later->queued_seconds);
    tail->queued_on_slow_rank += later->queued_on_slow_rank;
}

/* A short job has kept more of its steps than a long one, so it is thinned, for a fair sample. The
 * times after each job's last step make one step 0. */
static void join_singles(const series_joiner *j) {
    tpi_series *joined = &j->sum->series;
    size_t all = 0;
    double least = 1;
    for (size_t l = 0; l < j->count; l++) {
        all += j->legs[l].series->single_count;
        least = TPI_MIN(least, sampled_share(j->legs[l].series));
    }
    joined->singles = TPI_NEW(j->pool, tpi_single_step, all);
    for (const series_leg *leg = j->legs; joined->singles && leg < j->legs + j->count; leg++) {
        double kept = least / sampled_share(leg->series);
        for (size_t i = 0; i < leg->series->single_count; i++) {
            tpi_single_step step = leg->series->singles[i];
            leg->single_places[i] = TPI_NONE;
            if (!step.step ||
                (tpi_is_sampled(&step, 0) && !step.synchronized && lot_of(step.step) >= kept))
                continue;
            step.favoured |= step.step == 1 && leg->steps_before;
            step.step += leg->steps_before;
            leg->single_places[i] = joined->single_count;
            joined->singles[joined->single_count++] = step;
        }
    }
    size_t tail = joined->single_count;
    for (const series_leg *leg = j->legs; joined->singles && leg < j->legs + j->count; leg++) {
        size_t last = leg->series->single_count - 1;
        if (leg->series->singles[last].step)
            continue;
        if (joined->single_count == tail)
            joined->singles[joined->single_count++] = leg->series->singles[last];
        else
            add_tail(&joined->singles[tail], &leg->series->singles[last]);
        leg->single_places[last] = tail;
    }
}

static void list_single_timers(const series_joiner *j, const series_leg *leg) {
    tpi_series *joined = &j->sum->series;
    for (size_t t = 0; t < leg->series->single_timer_count; t++) {
        const tpi_single_timer *own = &leg->series->single_timers[t];
        size_t row = leg->part->rows[own->timer], at = 0;
        while (at < joined->single_timer_count && joined->single_timers[at].timer != row)
            at++;
        if (at == joined->single_timer_count)
            TPI_APPEND(j->pool, joined->single_timers, joined->single_timer_count,
                       (tpi_single_timer){
                           row, TPI_NEW(j->pool, tpi_single_time, joined->single_count), NULL});
        if (!j->pool->failed && own->mpi_times && !joined->single_timers[at].mpi_times)
            joined->single_timers[at].mpi_times =
                TPI_NEW(j->pool, tpi_single_time, joined->single_count);
    }
}

static void add_time(tpi_single_time *into, tpi_single_time time) {
    *into = (tpi_single_time){into->mean + time.mean, into->max + time.max,
                              into->on_slow_rank + time.on_slow_rank};
}

static void fill_single_timer(const series_leg *leg, const tpi_single_timer *timer,
                              double even_share, bool is_mpi) {
    const tpi_series *series = leg->series;
    const tpi_single_timer *own = NULL;
    for (size_t t = 0; t < series->single_timer_count; t++)
        if (leg->part->rows[series->single_timers[t].timer] == timer->timer)
            own = &series->single_timers[t];
    for (size_t i = 0; i < series->single_count; i++) {
        size_t place = leg->single_places[i];
        float even = (float)(even_share * series->singles[i].seconds.avg);
        tpi_single_time time = own ? own->times[i] : (tpi_single_time){even, even, even};
        if (place == TPI_NONE)
            continue;
        add_time(&timer->times[place], time);
        if (timer->mpi_times && (own ? own->mpi_times != NULL : is_mpi))
            add_time(&timer->mpi_times[place], own ? own->mpi_times[i] : time);
    }
}

static void fill_columns(const series_joiner *j, const series_leg *leg) {
    tpi_series *joined = &j->sum->series;
    tpi_pool scratch = {0};
    const double *shares = even_shares(j, leg, &scratch);
    for (size_t t = 0; shares && t < joined->timer_count; t++)
        fill_track(leg, &joined->timers[t], shares[joined->timers[t].timer]);
    for (size_t t = 0; shares && t < joined->single_timer_count; t++) {
        size_t row = joined->single_timers[t].timer;
        fill_single_timer(leg, &joined->single_timers[t], shares[row],
                          tpi_is_mpi_name(j->sum->timers[row].name));
    }
    tpi_pool_release(&scratch);
}

bool tpi_join_series(tpi_profile *sum, const tpi_summand *parts, size_t count) {
    series_joiner j = {sum, &sum->pool, .legs = TPI_NEW(&sum->pool, series_leg, count)};
    if (!j.legs || !find_legs(&j, parts, count))
        return false;
    size_t with_singles = 0;
    for (size_t l = 0; l < j.count; l++)
        with_singles += j.legs[l].series->single_count > 0 &&
                        j.legs[l].part->job->meta.ranks == sum->meta.ranks;
    join_stretches(&j);
    if (with_singles == j.count && !j.pool->failed)
        join_singles(&j);
    for (size_t l = 0; l < j.count && !j.pool->failed; l++) {
        list_tracks(&j, &j.legs[l]);
        if (with_singles == j.count)
            list_single_timers(&j, &j.legs[l]);
    }
    for (size_t l = 0; l < j.count && !j.pool->failed; l++)
        fill_columns(&j, &j.legs[l]);
    j.pool->failed = j.pool->failed || !tpi_series_trim(sum, &sum->series);
    return j.count == count && (!with_singles || with_singles == count);
}
