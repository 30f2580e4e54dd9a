/* Gathering this process's snapshot from all the parts. */
#include "base/clock.h"
#include "base/process.h"
#include "core/hooks/hooks.h"
#include "core/params/params.h"
#include "core/run/run.h"

#include <signal.h>

/* Long enough to know the clock's rate to 0.05 %, however short the run. */
#define CALIBRATION_SECONDS 1e-4

static void capture_param(void *user, const char *key, const char *const *values, size_t count,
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

/* Arenas count their untouched pages too, so what lies outside them is at least this. */
static double outside_arenas(const tpi_profile *profile, double resident) {
    for (size_t i = 0; i < profile->arena_count; i++)
        if (!profile->arenas[i].external)
            resident -= profile->arenas[i].resident_bytes.max;
    return TPI_MAX(resident, 0);
}

static void capture_process(tpi_profile *profile, tpi_resident resident) {
    tpi_meta *meta = &profile->meta;
    int rank = tpi_run.rank;
    meta->resident_bytes = tpi_spread_of((double)resident.bytes, rank);
    meta->peak_resident_bytes = tpi_spread_of((double)resident.peak_bytes, rank);
    meta->outside_arenas_bytes =
        tpi_spread_of(outside_arenas(profile, (double)resident.bytes), rank);
    if ((profile->hosts = TPI_NEW(&profile->pool, tpi_host, 1)))
        profile->hosts[profile->host_count++] =
            (tpi_host){.name = tpi_who.host,
                       .ranks = 1,
                       .resident_bytes = resident.bytes,
                       .peak_resident_bytes = resident.peak_bytes,
                       .limit_bytes = resident.bytes ? tpi_who.memory_limit : 0};
}

static tpi_capture begin(tpi_profile *profile, bool urgent) {
    tpi_capture capture = {.profile = profile,
                           .rank = tpi_run.rank,
                           .urgent = urgent,
                           .start = tpi_run.start,
                           .now = tpi_clock_now()};
    capture.tick_seconds = tpi_clock_tick_seconds(CALIBRATION_SECONDS);
    tpi_profile_init(profile);
    tpi_meta *meta = &profile->meta;
    meta->job_ranks = (uint64_t)tpi_run.ranks;
    meta->rank = tpi_run.job ? tpi_run.rank : -1;
    meta->seconds =
        tpi_spread_of((double)(capture.now - capture.start) * capture.tick_seconds, tpi_run.rank);
    meta->steps = (uint64_t)tpi_hooks_steps();
    meta->cpus = tpi_who.cpus;
    meta->timer_cost = tpi_run.timer_cost_ticks * capture.tick_seconds;
    meta->print_threshold = tpi_run.settings.print_threshold;
    meta->start_time = tpi_who.start_time;
    meta->run_id = tpi_who.run_id;
    meta->command = tpi_who.command;
    meta->job_id = tpi_who.job_id;
    meta->clock = tpi_clock_name();
    meta->library_version = TP_VERSION;
    return capture;
}

static bool end(tpi_capture *capture, bool ok) {
    if (tpi_run.job)
        tpi_run.job->capture(capture->profile, capture->urgent);
    tpi_pool_release(&capture->scratch);
    return ok && !capture->profile->pool.failed;
}

/* A handler that reports must not find this thread's snapshot half made. Faults stay deliverable:
 * a blocked one would kill at once. */
static void block_signals(sigset_t *before) {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

bool tpi_snapshot(tpi_profile *profile, bool urgent) {
    sigset_t mask;
    if (!urgent)
        block_signals(&mask);
    bool memory = tpi_run.settings.memprof_enabled;
    tpi_capture capture = begin(profile, urgent);
    /* Read first, so that the snapshot's own pages are not counted. */
    tpi_resident resident = memory ? tpi_process_resident() : (tpi_resident){0, 0};
    bool ok = tpi_timers_capture(&capture) && (!memory || tpi_arenas_capture(&capture));
    capture_process(profile, resident);
    tpi_labels_capture(profile);
    tpi_params_visit(tp_params_global(), urgent, capture_param, profile);
    ok = end(&capture, ok);
    if (!urgent)
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return ok;
}

bool tpi_snapshot_status(tpi_profile *profile) {
    tpi_capture capture = begin(profile, true);
    capture_process(profile, (tpi_resident){0, 0});
    return end(&capture, tpi_timers_capture_open(&capture));
}
