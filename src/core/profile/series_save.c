#include "core/profile/series_save.h"

#include "base/decimal.h"
#include "base/escape.h"

#include <math.h>

enum { SECONDS_DIGITS = 4, WHOLE_DIGITS = 15 };

/* Figure `which` of item `i`; not a number if it is not known. */
typedef double column_reader(const void *items, size_t i, int which);

static double read_spread(const void *items, size_t i, int which) {
    const tpi_spread *spread = (const tpi_spread *)items + i;
    const double figures[] = {spread->avg, spread->min, spread->max, spread->max_rank};
    return spread->measured ? figures[which] : NAN;
}

static double read_time(const void *items, size_t i, int which) {
    const tpi_single_time *time = (const tpi_single_time *)items + i;
    return which == 0 ? time->mean : which == 1 ? time->max : time->on_slow_rank;
}

typedef struct column_set {
    const void *items;
    size_t count;
    column_reader *read;
    int digits;
} column_set;

static void put_column(tpi_text *out, const char *key, column_set set, int which) {
    tpi_printf(out, "%s\"%s\":[", which ? "," : "", key);
    for (size_t i = 0; i < set.count; i++) {
        char digits[TPI_DECIMAL_BYTES];
        double value = set.read(set.items, i, which);
        tpi_put(out, i ? "," : "");
        if (isnan(value)) {
            tpi_put(out, "null");
            continue;
        }
        value = TPI_MIN(value, TPI_LARGEST_FIGURE);
        if (set.digits == WHOLE_DIGITS && value > 0 && value < 1e15)
            value = (double)(int64_t)(value + 0.5);
        tpi_put_bytes(out, digits, tpi_decimal(digits, value, 'g', set.digits));
    }
    tpi_put(out, "]");
}

/* Gives whether the later columns were needed: one rank's would only repeat the first. */
static bool put_columns(tpi_text *out, const char *const keys[3], column_set set) {
    bool differ = false;
    for (size_t i = 0; i < set.count; i++)
        for (int which = 1; which < 3; which++)
            differ |= islessgreater(set.read(set.items, i, which), set.read(set.items, i, 0));
    for (int which = 0; which < (differ ? 3 : 1); which++)
        put_column(out, keys[which], set, which);
    return differ;
}

static void put_head(tpi_text *out, const char *list, size_t i, size_t number, const char *name) {
    if (i)
        tpi_put(out, ",\n {");
    else
        tpi_printf(out, ",\n\"%s\":[\n {", list);
    if (number != TPI_NONE)
        tpi_printf(out, "\"timer\":%zu,", number);
    tpi_put(out, "\"name\":");
    tpi_put_json(out, name);
}

static void put_track(tpi_text *out, const tpi_series *series, const tpi_track *track,
                      bool with_ranks) {
    static const char *const keys[] = {"avg", "min", "max"};
    bool is_arena = track->timer == TPI_NONE;
    column_set set = {track->values, series->count, read_spread,
                      is_arena ? WHOLE_DIGITS : SECONDS_DIGITS};
    tpi_put(out, is_arena ? ",\"live_bytes\":{" : ",\"seconds\":{");
    if (put_columns(out, keys, set) && with_ranks) {
        set.digits = WHOLE_DIGITS;
        put_column(out, "max_rank", set, 3);
    }
    tpi_put(out, "}}");
}

static void put_times(tpi_text *out, const char *key, const tpi_single_time *times, size_t count) {
    static const char *const keys[] = {"avg", "max", "on_slow_rank"};
    tpi_printf(out, ",\"%s\":{", key);
    put_columns(out, keys, (column_set){times, count, read_time, SECONDS_DIGITS});
    tpi_put(out, "}");
}

void tpi_series_save(const tpi_profile *profile, const size_t *numbers, bool with_ranks,
                     tpi_text *out) {
    const tpi_series *series = &profile->series;
    for (size_t t = 0; t < series->timer_count; t++) {
        size_t row = series->timers[t].timer;
        put_head(out, "timer_tracks", t, numbers[row], profile->timers[row].name);
        put_track(out, series, &series->timers[t], with_ranks);
    }
    tpi_put(out, series->timer_count ? "]" : "");
    for (size_t a = 0; a < series->arena_count; a++) {
        tpi_track track = {.timer = TPI_NONE, .values = series->arenas[a].values};
        put_head(out, "arena_tracks", a, TPI_NONE, series->arenas[a].name);
        put_track(out, series, &track, with_ranks);
    }
    tpi_put(out, series->arena_count ? "]" : "");
    for (size_t t = 0; t < series->single_timer_count; t++) {
        const tpi_single_timer *timer = &series->single_timers[t];
        put_head(out, "single_timers", t, numbers[timer->timer],
                 profile->timers[timer->timer].name);
        put_times(out, "seconds", timer->times, series->single_count);
        if (tpi_is_all_in_mpi(series, timer))
            tpi_put(out, ",\"mpi\":true");
        else if (timer->mpi_times)
            put_times(out, "mpi_seconds", timer->mpi_times, series->single_count);
        tpi_put(out, "}");
    }
    tpi_put(out, series->single_timer_count ? "]" : "");
}
