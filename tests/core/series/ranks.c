#include "core/series/ranks.h"

#include "command/load/load.h"
#include "core/profile/merge.h"
#include "core/profile/save.h"
#include "core/profile/wire.h"
#include "core/run/job.h"
#include "core/run/snapshot.h"

#include <stdio.h>

static tpi_seat next_seat;

void spend(const char *timer, double milliseconds) {
    tp_begin(timer);
    pass_ms(milliseconds);
    tp_end(timer);
}

static void join(tpi_seat *seat) {
    *seat = next_seat;
}

static void start(bool monitor, bool has_watchdog) {
    (void)monitor, (void)has_watchdog;
}

static void stop(void) {}

static void stand(tpi_pool *pool, tpi_stance *stance) {
    (void)pool, (void)stance;
}

static void capture(tpi_profile *profile, bool urgent) {
    (void)profile, (void)urgent;
}

static void follow(bool paused, bool forget) {
    (void)paused, (void)forget;
}

void start_rank(int rank, int ranks) {
    static const tpi_job job = {
        join, .start = start, .stop = stop, .capture = capture, .follow = follow, .stand = stand};
    next_seat = (tpi_seat){rank, ranks, .is_first = !rank};
    tpi_job_attach(&job);
    start_fake_run("");
}

static tpi_profile *new_profile(void) {
    static tpi_pool pool;
    return TPI_NEW(&pool, tpi_profile, 1);
}

static tpi_profile *copy_of(const tpi_profile *profile) {
    tpi_profile *copy = new_profile();
    tpi_text bytes = {0};
    ck_assert(tpi_profile_pack(profile, &bytes));
    ck_assert(tpi_profile_unpack(copy, bytes.data, bytes.length));
    tpi_text_release(&bytes);
    return copy;
}

tpi_profile *end_rank(bool complete) {
    tpi_profile *profile = copy_of(snapshot());
    char host[16];
    tpi_format(host, sizeof host, "node%d", next_seat.rank);
    for (size_t i = 0; i < profile->series.single_count; i++)
        profile->series.singles[i].host = tpi_pool_string(&profile->pool, host);
    profile->meta.complete = complete;
    ck_assert_int_eq(tp_finalize(), TP_OK);
    return profile;
}

tpi_profile *merged(tpi_profile *const *ranks, size_t count) {
    tpi_profile *job = copy_of(ranks[0]);
    for (size_t i = 1; i < count; i++)
        ck_assert(tpi_profile_merge(job, ranks[i]));
    return job;
}

tpi_profile *run_job(int ranks, void (*program)(int rank)) {
    tpi_profile *each[16];
    int rank = 0;
    do {
        start_rank(rank, ranks);
        program(rank);
        each[rank] = end_rank(true);
    } while (++rank < ranks);
    return merged(each, (size_t)ranks);
}

tpi_profile *reloaded(const tpi_profile *profile) {
    tpi_profile *copy = new_profile();
    tpi_text text = {0};
    ck_assert(tpi_profile_save(profile, &text));
    FILE *file = fmemopen(text.data, text.length, "r");
    ck_assert_msg(tpi_profile_load(file, "saved", copy) == TP_OK, "%s", tp_last_error());
    fclose(file);
    tpi_text_release(&text);
    return copy;
}

size_t row_at(const tpi_profile *profile, const char *path) {
    return (size_t)(timer_at(profile, path) - profile->timers);
}

const tpi_spread *track_at(const tpi_profile *profile, const char *path) {
    size_t row = row_at(profile, path);
    for (size_t t = 0; t < profile->series.timer_count; t++)
        if (profile->series.timers[t].timer == row)
            return profile->series.timers[t].values;
    return NULL;
}

const tpi_single_timer *single_timer_at(const tpi_profile *profile, const char *path) {
    size_t row = row_at(profile, path);
    for (size_t t = 0; t < profile->series.single_timer_count; t++)
        if (profile->series.single_timers[t].timer == row)
            return &profile->series.single_timers[t];
    return NULL;
}

const tpi_stretch *stretch_with(const tpi_profile *profile, uint64_t step) {
    for (size_t i = 0; i < profile->series.count; i++)
        if (profile->series.stretches[i].last_step >= step)
            return &profile->series.stretches[i];
    return NULL;
}

double imbalance_at(const tpi_profile *profile, const char *path) {
    const tpi_single_timer *timer = single_timer_at(profile, path);
    double most = 0, mean = 0;
    ck_assert_msg(timer, "%s has no single steps", path);
    for (size_t i = 0; i < profile->series.single_count; i++) {
        most += timer->times[i].max;
        mean += timer->times[i].mean;
    }
    return most / mean;
}

static void assert_after_parent(const tpi_profile *profile, size_t row, bool *seen) {
    ck_assert(row < profile->timer_count && !seen[row]);
    ck_assert(profile->timers[row].parent == TPI_NONE || seen[profile->timers[row].parent]);
    seen[row] = true;
}

void assert_whole(const tpi_profile *profile, uint64_t steps, const char *cut) {
    const tpi_series *series = &profile->series;
    uint64_t last = 0;
    for (const tpi_stretch *s = series->stretches; s && s < series->stretches + series->count;
         s++) {
        ck_assert(s->first_step == last + 1 && s->last_step > last && s->seconds.measured);
        ck_assert(s->slowest.step >= s->first_step && s->slowest.step <= s->last_step);
        ck_assert(last || s->last_step == 1);
        ck_assert_str_eq(s->cut, cut);
        last = s->last_step;
    }
    ck_assert_uint_eq(last, steps);
    ck_assert(series->count <= 65 && series->count >= TPI_MIN(steps, 33U));
    ck_assert(series->single_count <= 130 && series->timer_count <= TPI_TIMER_TRACKS);
    ck_assert(series->single_timer_count <= TPI_SINGLE_COLUMNS);
    tpi_pool pool = {0};
    bool *seen = TPI_NEW(&pool, bool, 2 * profile->timer_count);
    for (size_t t = 0; t < series->timer_count; t++)
        assert_after_parent(profile, series->timers[t].timer, seen);
    for (size_t t = 0; t < series->single_timer_count; t++)
        assert_after_parent(profile, series->single_timers[t].timer, seen + profile->timer_count);
    tpi_pool_release(&pool);
}
