#include "core/run/snapshot.h"

#include "base/clock.h"
#include "base/hush.h"
#include "base/meter.h"
#include "base/process.h"
#include "core/arena/heap.h"
#include "core/arena/heap_figures.h"
#include "core/arena/tags.h"
#include "core/params/params.h"
#include "core/profile/bounds.h"
#include "core/profile/flatten.h"
#include "core/run/addition.h"
#include "core/run/code.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/run/labels.h"
#include "core/run/plain.h"
#include "core/series/recorder.h"
#include "core/settings/active.h"
#include "core/timer/census.h"
#include "core/timer/pause.h"
#include "core/timer/shortlist.h"
#include "core/timer/team.h"

/* Long enough to know the clock's rate to 0.05 %, however short the run. */
#define CALIBRATION_SECONDS 1e-4

static int64_t start;
static double seconds_before;

int64_t tpi_snapshots_start(void) {
    tpi_meter_pause(false);
    tpi_meter_reset();
    seconds_before = 0;
    start = tpi_clock_now();
    tpi_pauses_start_run(start, tpi_process_cpu_nanoseconds());
    tpi_teams_switch(true);
    return start;
}

/* The kernel dates a process only to 10 ms. Loading a program keeps its one thread busy, so that
 * thread's CPU time stands for the time so far. */
void tpi_snapshots_start_plain(void) {
    tpi_clock_init();
    start = tpi_clock_now();
    tpi_pauses_start_run(start, 0);
    tpi_teams_switch(true);
    seconds_before = 1e-9 * (double)tpi_thread_cpu_nanoseconds();
}

int64_t tpi_snapshots_since(void) {
    return start;
}

static bool capture_run(tpi_capture *capture) {
    tpi_meta *meta = &capture->profile->meta;
    meta->job_ranks = (uint64_t)tpi_place->ranks;
    meta->rank = tpi_place->job || tpi_place->ranks > 1 ? tpi_place->rank : -1;
    meta->seconds = tpi_spread_of(seconds_before + (double)(capture->now - capture->start) *
                                                       capture->tick_seconds,
                                  capture->rank);
    if (capture->start > start)
        meta->left_out_seconds =
            tpi_spread_of((double)(capture->start - start) * capture->tick_seconds, capture->rank);
    meta->steps = tpi_counted_steps();
    meta->times_mpi = tpi_place->job && tpi_active->comm_enabled;
    meta->cpus = tpi_who->cpus;
    meta->timer_cost = tpi_timers_cost() * capture->tick_seconds;
    tpi_profile_add_cost(capture->profile, tpi_meter_seconds(capture->tick_seconds));
    meta->print_threshold = tpi_active->print_threshold;
    meta->start_time = tpi_who->start_time;
    meta->run_id = tpi_place->run_id;
    meta->command = tpi_who->command;
    meta->job_id = tpi_who->job_id;
    meta->clock = tpi_clock_name();
    meta->library_version = TP_VERSION;
    return true;
}

static bool capture_process(tpi_capture *capture) {
    tpi_profile *profile = capture->profile;
    tpi_resident resident =
        tpi_active->memprof_enabled ? tpi_process_resident() : (tpi_resident){0};
    if (resident.bytes) {
        profile->meta.resident_bytes = tpi_spread_of((double)resident.bytes, capture->rank);
        profile->meta.peak_resident_bytes =
            tpi_spread_of((double)resident.peak_bytes, capture->rank);
    }
    if (!(profile->hosts = TPI_NEW(&profile->pool, tpi_host, 1)))
        return false;
    profile->hosts[profile->host_count++] = (tpi_host){
        .name = tpi_who->host,
        .ranks = 1,
        .resident_bytes = resident.bytes,
        .peak_resident_bytes = resident.peak_bytes,
        .limit_bytes = resident.bytes ? tpi_who->memory_limit : 0,
        .lacks = TPI_BIT(tpi_host, resident_bytes) | TPI_BIT(tpi_host, peak_resident_bytes)};
    return true;
}

static bool capture_cpus(tpi_capture *capture) {
    return tpi_census_take(capture->profile, &capture->scratch, capture->urgent);
}

static bool capture_arenas(tpi_capture *capture) {
    return !tpi_active->memprof_enabled ||
           (tpi_arenas_capture(capture) && tpi_tags_capture(capture));
}

static bool capture_heap(tpi_capture *capture) {
    return !tpi_heap_is_on() || tpi_heap_capture(capture, tpi_name_code);
}

static bool choose_paths(tpi_capture *capture) {
    return tpi_timers_choose(capture) && tpi_arenas_choose(capture) &&
           (!tpi_heap_is_on() || tpi_heap_choose(capture));
}

/* Arenas count their untouched pages too, so what lies outside them is at least this. */
static bool capture_outside_arenas(tpi_capture *capture) {
    tpi_profile *profile = capture->profile;
    double bytes = profile->meta.resident_bytes.max;
    for (size_t i = 0; i < profile->arena_count; i++)
        if (!profile->arenas[i].external || profile->arenas[i].on_host)
            bytes -= profile->arenas[i].resident_bytes.max;
    if (profile->meta.resident_bytes.measured && (profile->arena_count || !profile->meta.plain))
        profile->meta.outside_arenas_bytes = tpi_spread_of(TPI_MAX(bytes, 0), capture->rank);
    return true;
}

static void add_param(void *user, const char *key, const char *const *values, size_t count,
                      const char *origin, bool used) {
    tpi_profile *profile = user;
    tpi_pool *pool = &profile->pool;
    tpi_param param = {tpi_pool_string(pool, key), TPI_NEW(pool, const char *, count), count,
                       tpi_pool_string(pool, origin), used};
    for (size_t i = 0; param.values && i < count; i++)
        param.values[i] = tpi_pool_string(pool, values[i]);
    tpi_param *params = tpi_pool_grow(pool, profile->params, profile->param_count, sizeof param);
    if (params && !pool->failed) {
        params[profile->param_count++] = param;
        profile->params = params;
    }
}

static bool capture_params(tpi_capture *capture) {
    tpi_params_visit(tpi_plain_is_on() ? tpi_plain_params() : tp_params_global(), capture->urgent,
                     add_param, capture->profile);
    return true;
}

static bool capture_job(tpi_capture *capture) {
    if (tpi_place->job)
        tpi_place->job->capture(capture->profile, capture->urgent);
    return true;
}

static bool mark_shortened(tpi_capture *capture) {
    capture->profile->meta.shortened = true;
    return true;
}

/* A source of data adds its part to the profile. If memory runs out, it gives false or marks the
 * profile's pool. The process comes early, so that the snapshot's own pages are not counted. */
typedef bool (*data_source)(tpi_capture *capture);
static const data_source everything[] = {capture_run,           capture_process,
                                         tpi_timers_capture,    tpi_teams_capture,
                                         capture_arenas,        capture_heap,
                                         tpi_additions_capture, capture_outside_arenas,
                                         tpi_series_capture,    capture_cpus,
                                         tpi_labels_capture,    capture_params,
                                         capture_job,           NULL};
static const data_source for_plain[] = {capture_run,  capture_process,        tpi_plain_capture,
                                        capture_cpus, tpi_teams_capture,      tpi_additions_capture,
                                        capture_heap, capture_outside_arenas, capture_params,
                                        NULL};
static const data_source for_status[] = {capture_run, tpi_timers_capture_open, capture_job, NULL};
static const data_source essentials[] = {
    capture_run, capture_process, tpi_timers_capture, capture_arenas, capture_heap, mark_shortened,
    NULL};
static const data_source bare[] = {capture_run, capture_process, mark_shortened, NULL};

/* `most` counts the longest timers, and again the largest sites; 0 is all. */
typedef struct recipe {
    const data_source *sources;
    size_t most;
} recipe;

static const recipe by_brevity[TPI_BREVITIES] = {
    {everything, 0}, {everything, 200}, {essentials, 10}, {bare, 0}};

static bool gather(tpi_profile *profile, recipe plan, bool urgent) {
    const data_source *sources = plan.sources;
    /* Before the clock, so that one thread's CPU time stays within the wall time. */
    double cpu_seconds = tpi_counted_cpu_seconds();
    tpi_capture capture = {.profile = profile,
                           .rank = tpi_place->rank,
                           .urgent = urgent,
                           .now = tpi_clock_now(),
                           .most = plan.most};
    capture.start = capture.now - tpi_counted_ticks(capture.now);
    capture.tick_seconds = tpi_clock_tick_seconds(CALIBRATION_SECONDS);
    tpi_profile_init(profile);
    profile->meta.cpu_seconds = tpi_spread_of(cpu_seconds, capture.rank);
    bool has_paths = !plan.most || choose_paths(&capture);
    while (has_paths && *sources && (*sources)(&capture))
        sources++;
    tpi_profile_bound_exclusive(profile);
    if (profile->meta.times_mpi && profile->flat.rows && !profile->meta.shortened)
        tpi_profile_find_work(profile);
    tpi_index_release(&capture.kept);
    tpi_pool_release(&capture.scratch);
    return !*sources && !profile->pool.failed;
}

/* A handler that reports must not find this thread's snapshot half made. */
bool tpi_snapshot_brief(tpi_profile *profile, bool urgent, int brevity) {
    tpi_hush hush = {0};
    if (!urgent)
        tpi_hush_begin(&hush);
    bool whole =
        gather(profile, tpi_plain_is_on() ? (recipe){for_plain, 0} : by_brevity[brevity], urgent);
    tpi_hush_end(&hush);
    return whole;
}

bool tpi_snapshot(tpi_profile *profile, bool urgent) {
    return tpi_snapshot_brief(profile, urgent, 0);
}

bool tpi_snapshot_status(tpi_profile *profile) {
    return gather(profile, (recipe){for_status, 0}, true);
}
