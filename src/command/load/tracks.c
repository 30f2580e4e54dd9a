#include "command/load/tracks.h"

#include "base/error.h"
#include "core/profile/series_trim.h"

#include <string.h>

typedef struct series_loader {
    tpi_loader *loader;
    tpi_series *series;
    tpi_pool *pool;
    const char *fault; /* the first reason to leave the series out */
} series_loader;

static bool drop(series_loader *s, const char *fault) {
    s->fault = fault;
    return false;
}

static bool check_stretches(series_loader *s) {
    const tpi_series *series = s->series;
    for (size_t i = 0; i < series->count; i++) {
        tpi_stretch *stretch = &series->stretches[i];
        tpi_slow_step *slow = &stretch->slowest;
        if (stretch->first_step != (i ? stretch[-1].last_step + 1 : 1) ||
            stretch->last_step < stretch->first_step)
            return drop(s, "its entries do not follow each other from step 1");
        if (strcmp(stretch->cut, series->stretches[0].cut) != 0)
            return drop(s, "its entries are not all cut alike");
        if (!slow->step)
            *slow = (tpi_slow_step){.timer = TPI_NONE, .rank = -1};
        else if (slow->step < stretch->first_step || slow->step > stretch->last_step)
            return drop(s, "a slowest step lies outside its entry");
        if (slow->timer != TPI_NONE && slow->timer >= s->loader->profile->timer_count)
            return drop(s, "it refers to a timer that the file lacks");
    }
    uint64_t last = series->count ? series->stretches[series->count - 1].last_step : 0;
    for (size_t i = 0; i < series->single_count; i++) {
        uint64_t step = series->singles[i].step;
        if (step > last || (i && step - 1 <= series->singles[i - 1].step - 1))
            return drop(s, "its single steps are not steps of it, in order");
    }
    return true;
}

/* Gives the first of the object's `keys`, and in `columns` each of them or else that one. */
static bool find_columns(series_loader *s, const json_t *object, const tpi_where *where,
                         const char *const keys[4], size_t count, const json_t *columns[4]) {
    for (size_t k = 0; k < 4 && keys[k]; k++) {
        const json_t *column = json_object_get(object, keys[k]);
        if ((column || !k) && !json_is_array(column))
            return tpi_load_refuse(s->loader, &(tpi_where){where, keys[k], TPI_NONE},
                                   column ? "is not a list" : "is missing");
        if (column && json_array_size(column) != count)
            return drop(s, "a column has more or fewer figures than there are entries");
        columns[k] = column || k == 3 ? column : columns[0];
    }
    return true;
}

static bool load_row(series_loader *s, const json_t *const columns[4], const char *const keys[4],
                     size_t i, const tpi_where *where, double figures[3]) {
    for (size_t k = 0; k < 3; k++)
        if (!tpi_load_real(s->loader, json_array_get(columns[k], i),
                           &(tpi_where){where, keys[k], i}, 0, &figures[k]))
            return false;
    return true;
}

static tpi_spread *load_values(series_loader *s, const json_t *track, tpi_where where) {
    static const char *const keys[] = {"avg", "min", "max", "max_rank"};
    const json_t *columns[4] = {0};
    if (!find_columns(s, json_object_get(track, where.key), &where, keys, s->series->count,
                      columns))
        return NULL;
    tpi_spread *values = TPI_NEW(s->pool, tpi_spread, s->series->count);
    for (size_t i = 0; values && i < s->series->count; i++) {
        double figures[3];
        if (json_is_null(json_array_get(columns[0], i)))
            continue;
        if (!load_row(s, columns, keys, i, &where, figures))
            return NULL;
        values[i] = (tpi_spread){figures[1], figures[0], figures[2], s->loader->profile->meta.rank,
                                 true,       0};
        if (columns[3] && !tpi_load_int(s->loader, json_array_get(columns[3], i),
                                        &(tpi_where){&where, keys[3], i}, &values[i].max_rank))
            return NULL;
    }
    return values;
}

static tpi_single_time *load_times(series_loader *s, const json_t *timer, tpi_where where) {
    static const char *const keys[] = {"avg", "max", "on_slow_rank", NULL};
    const json_t *columns[4] = {0};
    size_t count = s->series->single_count;
    if (!find_columns(s, json_object_get(timer, where.key), &where, keys, count, columns))
        return NULL;
    tpi_single_time *times = TPI_NEW(s->pool, tpi_single_time, count);
    for (size_t i = 0; times && i < count; i++) {
        double figures[3];
        if (!load_row(s, columns, keys, i, &where, figures))
            return NULL;
        times[i] = (tpi_single_time){(float)figures[0], (float)figures[1], (float)figures[2]};
    }
    return times;
}

/* `is_listed` has the rows that came before it in its list. */
static bool load_timer_row(series_loader *s, const json_t *item, const tpi_where *where,
                           bool *is_listed, size_t *row) {
    const tpi_profile *profile = s->loader->profile;
    const char *name = json_string_value(json_object_get(item, "name"));
    int number = 0;
    if (!tpi_load_int(s->loader, json_object_get(item, "timer"),
                      &(tpi_where){where, "timer", TPI_NONE}, &number))
        return false;
    *row = (size_t)number;
    if (*row >= profile->timer_count || (name && strcmp(name, profile->timers[*row].name) != 0))
        return drop(s, "it refers to a timer that the file lacks");
    size_t parent = profile->timers[*row].parent;
    if (is_listed[*row] || (parent != TPI_NONE && !is_listed[parent]))
        return drop(s, "it has a timer twice, or one before its parent");
    return is_listed[*row] = true;
}

static bool load_timer_track(series_loader *s, const json_t *item, const tpi_where *where,
                             bool *is_listed) {
    tpi_track *track = &s->series->timers[s->series->timer_count++];
    track->name = "";
    return load_timer_row(s, item, where, is_listed, &track->timer) &&
           (track->values = load_values(s, item, (tpi_where){where, "seconds", TPI_NONE}));
}

static bool load_arena_track(series_loader *s, const json_t *item, const tpi_where *where,
                             bool *unused) {
    tpi_track *track = &s->series->arenas[s->series->arena_count++];
    (void)unused;
    track->timer = TPI_NONE;
    return tpi_load_string(s->loader, json_object_get(item, "name"),
                           &(tpi_where){where, "name", TPI_NONE}, &track->name) &&
           (track->values = load_values(s, item, (tpi_where){where, "live_bytes", TPI_NONE}));
}

static bool load_single_timer(series_loader *s, const json_t *item, const tpi_where *where,
                              bool *is_listed) {
    tpi_single_timer *timer = &s->series->single_timers[s->series->single_timer_count++];
    if (!load_timer_row(s, item, where, is_listed, &timer->timer) ||
        !(timer->times = load_times(s, item, (tpi_where){where, "seconds", TPI_NONE})))
        return false;
    timer->mpi_times = json_is_true(json_object_get(item, "mpi")) ? timer->times : NULL;
    return !json_object_get(item, "mpi_seconds") ||
           (timer->mpi_times = load_times(s, item, (tpi_where){where, "mpi_seconds", TPI_NONE}));
}

/* Columns mean nothing without the `entries` that they are over. */
static bool load_each(series_loader *s, const json_t *root, const char *key, size_t entries,
                      bool (*load)(series_loader *, const json_t *, const tpi_where *, bool *)) {
    const json_t *list = json_object_get(root, key);
    if (!list || json_is_null(list) || !entries)
        return true;
    if (!json_is_array(list))
        return tpi_load_refuse(s->loader, &(tpi_where){NULL, key, TPI_NONE}, "is not a list");
    bool *is_listed = TPI_NEW(s->pool, bool, s->loader->profile->timer_count);
    for (size_t i = 0; is_listed && i < json_array_size(list); i++)
        if (!load(s, json_array_get(list, i), &(tpi_where){NULL, key, i}, is_listed))
            return false;
    return is_listed;
}

bool tpi_load_series(tpi_loader *loader, const json_t *root) {
    tpi_series *series = &loader->profile->series;
    series_loader s = {loader, series, &loader->profile->pool, NULL};
    series->timers =
        TPI_NEW(s.pool, tpi_track, json_array_size(json_object_get(root, "timer_tracks")));
    series->arenas =
        TPI_NEW(s.pool, tpi_track, json_array_size(json_object_get(root, "arena_tracks")));
    series->single_timers =
        TPI_NEW(s.pool, tpi_single_timer, json_array_size(json_object_get(root, "single_timers")));
    if (!s.pool->failed && check_stretches(&s) &&
        load_each(&s, root, "timer_tracks", series->count, load_timer_track) &&
        load_each(&s, root, "arena_tracks", series->count, load_arena_track) &&
        load_each(&s, root, "single_timers", series->single_count, load_single_timer)) {
        s.pool->failed |= !tpi_series_trim(loader->profile, series); /* so merging is bounded */
        return !s.pool->failed;
    }
    *series = (tpi_series){0};
    if (s.fault)
        tpi_warn("%s: the series is left out: %s", loader->name, s.fault);
    return s.fault;
}
