#include "core/series/export.h"

#include "base/sort.h"
#include "core/profile/series_trim.h"

typedef struct series_exporter {
    const tpi_diary *diary;
    tpi_capture *capture;
    tpi_series *series;
    tpi_pool *pool;
} series_exporter;

/* Whole nanoseconds are saved in fewer digits. */
static double seconds_of(const series_exporter *e, int64_t ticks) {
    return (double)(int64_t)((double)ticks * e->capture->tick_seconds * 1e9 + 0.5) / 1e9;
}

static tpi_spread if_known(const series_exporter *e, int64_t value) {
    return value < 0 ? (tpi_spread){0} : tpi_spread_of((double)value, e->capture->rank);
}

/* A reading may cover some steps before, too. */
static tpi_spread queued_within(const series_exporter *e, int64_t nanoseconds, double seconds) {
    double queued = TPI_MIN((double)TPI_MAX(nanoseconds, 0) / 1e9, seconds);
    return e->diary->gauges.queued < 0 ? (tpi_spread){0} : tpi_spread_of(queued, e->capture->rank);
}

/* TPI_NONE for a column that is free. */
static size_t row_of(const series_exporter *e, size_t column) {
    size_t member = e->diary->history.owners[column];
    return member ? tpi_capture_row(e->capture,
                                    tpi_survey_place(e->diary->roster.readings[member].node).path)
                  : TPI_NONE;
}

static tpi_stretch stretch_of(const series_exporter *e, size_t i) {
    static const char *const cuts[] = {TPI_CUT_BY_TIME, TPI_CUT_AT_COLLECTIVES, ""};
    const tpi_history *history = &e->diary->history;
    const tpi_profile *profile = e->capture->profile;
    const tpi_step_span *span = &history->spans[i];
    const tpi_blame *blame = &span->slowest.blame;
    int64_t ticks = span->end - (i ? span[-1].end : 0);
    double seconds = seconds_of(e, ticks), work = seconds_of(e, TPI_MAX(ticks - span->in_mpi, 0));
    double slowest = seconds_of(e, span->slowest.ticks);
    return (tpi_stretch){
        .first_step = i ? tpi_span_last_step(history, i - 1) + 1 : 1,
        .last_step = TPI_MIN(tpi_span_last_step(history, i), history->steps),
        .cut = cuts[e->diary->kind],
        .seconds = tpi_spread_of(seconds, e->capture->rank),
        .work_seconds = e->diary->keeps_singles && profile->meta.times_mpi
                            ? tpi_spread_of(work, e->capture->rank)
                            : (tpi_spread){0},
        .queued_seconds = queued_within(e, span->queued - (i ? span[-1].queued : 0), seconds),
        .synchronizing_seconds =
            profile->synchronization.steps
                ? tpi_spread_of(seconds_of(e, span->synchronizing), e->capture->rank)
                : (tpi_spread){0},
        .resident_bytes = if_known(e, span->resident_bytes),
        .slowest = {.step = span->slowest.step,
                    .seconds = slowest,
                    .queued_seconds = queued_within(e, span->slowest.queued, slowest).max,
                    .timer = blame->path ? tpi_capture_row(e->capture, blame->path) : TPI_NONE,
                    .excess_seconds = seconds_of(e, blame->ticks),
                    .rank = e->capture->profile->meta.rank,
                    .in_mpi = blame->is_in_mpi && e->capture->profile->meta.times_mpi}};
}

static void export_stretches(const series_exporter *e) {
    const tpi_history *history = &e->diary->history;
    const tpi_gauges *gauges = &e->diary->gauges;
    tpi_series *series = e->series;
    size_t count =
        history->open + (history->steps > tpi_span_last_step(history, history->open - 1));
    series->stretches = TPI_NEW(e->pool, tpi_stretch, count);
    series->timers = TPI_NEW(e->pool, tpi_track, history->columns);
    series->arenas = TPI_NEW(e->pool, tpi_track, gauges->arena_count);
    if (e->pool->failed)
        return;
    for (; series->count < count; series->count++)
        series->stretches[series->count] = stretch_of(e, series->count);
    for (size_t c = 1; c < history->columns; c++) {
        tpi_track track = {"", row_of(e, c), TPI_NEW(e->pool, tpi_spread, count)};
        for (size_t i = 0; track.values && i < count; i++)
            track.values[i] =
                tpi_spread_of(seconds_of(e, history->in_spans[c][i]), e->capture->rank);
        if (track.values && track.timer != TPI_NONE)
            series->timers[series->timer_count++] = track;
    }
    for (size_t a = 0; a < gauges->arena_count; a++) {
        tpi_track track = {gauges->arenas[a].name, TPI_NONE, TPI_NEW(e->pool, tpi_spread, count)};
        for (size_t i = 0; track.values && i < count; i++)
            track.values[i] = if_known(e, history->spans[i].arena_bytes[a]);
        if (track.values && gauges->arenas[a].peak)
            series->arenas[series->arena_count++] = track;
    }
}

/* Step 0 comes last. */
static int by_step(const void *left, const void *right, const void *singles) {
    uint64_t a = ((const tpi_kept_step *)singles)[*(const size_t *)left].step - 1;
    uint64_t b = ((const tpi_kept_step *)singles)[*(const size_t *)right].step - 1;
    return (a > b) - (a < b);
}

static tpi_single_step single_of(const series_exporter *e, size_t slot) {
    const tpi_profile *profile = e->capture->profile;
    const tpi_history *history = &e->diary->history;
    tpi_step_ticks ticks = history->in_singles[0][slot];
    int rank = e->capture->rank;
    tpi_single_step step = {.step = history->singles[slot].step,
                            .seconds = tpi_spread_of(seconds_of(e, ticks.all), rank),
                            .host = profile->host_count ? profile->hosts[0].name : "",
                            .synchronized = history->singles[slot].synchronized,
                            .favoured = history->singles[slot].favoured};
    if (profile->meta.times_mpi)
        step.work_seconds = tpi_spread_of(seconds_of(e, ticks.all - ticks.mpi), rank);
    step.queued_seconds = queued_within(e, history->singles[slot].queued, step.seconds.max);
    step.queued_on_slow_rank = step.queued_seconds.max;
    return step;
}

static tpi_single_time *times_of(const series_exporter *e, size_t column, const size_t *order,
                                 bool in_mpi) {
    const tpi_step_ticks *ticks = e->diary->history.in_singles[column];
    tpi_single_time *times = TPI_NEW(e->pool, tpi_single_time, e->series->single_count);
    for (size_t i = 0; times && i < e->series->single_count; i++) {
        float seconds = (float)seconds_of(e, in_mpi ? ticks[order[i]].mpi : ticks[order[i]].all);
        times[i] = (tpi_single_time){seconds, seconds, seconds};
    }
    return times;
}

static void export_singles(const series_exporter *e) {
    const tpi_history *history = &e->diary->history;
    tpi_series *series = e->series;
    size_t *order = TPI_NEW(e->pool, size_t, history->kept);
    series->singles = TPI_NEW(e->pool, tpi_single_step, history->kept);
    series->single_timers = TPI_NEW(e->pool, tpi_single_timer, history->columns);
    if (e->pool->failed)
        return;
    for (size_t i = 0; i < history->kept; i++)
        order[i] = i;
    tpi_sort(order, history->kept, sizeof *order, by_step, history->singles);
    for (; series->single_count < history->kept; series->single_count++)
        series->singles[series->single_count] = single_of(e, order[series->single_count]);
    for (size_t c = 1; c < history->columns; c++) {
        tpi_single_timer timer = {row_of(e, c), times_of(e, c, order, false), NULL};
        if (e->capture->profile->meta.times_mpi &&
            e->diary->roster.members[history->owners[c]].mpi_seen)
            timer.mpi_times = times_of(e, c, order, true);
        if (timer.times && timer.timer != TPI_NONE)
            series->single_timers[series->single_timer_count++] = timer;
    }
}

bool tpi_diary_export(tpi_diary *copy, tpi_capture *capture, bool has_peers) {
    tpi_profile *profile = capture->profile;
    const series_exporter e = {copy, capture, &profile->series, &profile->series_pool};
    int64_t at = capture->now - capture->start;
    if (copy->history.steps) {
        tpi_diary_catch_up(copy, capture->now, at, capture->urgent);
        export_stretches(&e);
    }
    /* Slices of time are not the same on all ranks, so only the whole run compares. */
    if (has_peers && (copy->kind == TPI_BY_TIME || !copy->history.steps)) {
        tpi_diary_restart(copy, copy->kind, true);
        tpi_diary_catch_up(copy, capture->now, at, capture->urgent);
    }
    if (copy->keeps_singles)
        tpi_diary_keep_rest(copy);
    if (copy->history.kept)
        export_singles(&e);
    return !e.pool->failed && !profile->pool.failed && tpi_series_trim(profile, &profile->series);
}
