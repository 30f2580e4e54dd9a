#include "core/run/plain.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/signal_stack.h"
#include "core/profile/slots.h"
#include "core/run/file_name.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/settings/active.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_PATIENCE_MILLISECONDS = 250, CHILD_HASTE = 4 };

static const tpi_plain_host *host;
static bool is_on, is_forked;
static tp_params *params;
static tpi_text held;
static char name[256];
static void *signal_stack;
static int64_t at_start[TPI_METRIC_COUNT];

static int hold(const char *text, size_t bytes) {
    tpi_put_bytes(&held, text, bytes);
    return 0;
}

static int write_error(const char *text, size_t bytes) {
    int descriptor = host->error_stream();
    return descriptor < 0 ? EBADF : tpi_write_all(descriptor, text, bytes);
}

static bool read_settings(void) {
    tpi_errors_divert(hold);
    params = tp_params_create();
    if (params && tp_params_load_args(params, 0, NULL) != TP_OK)
        tpi_warn("%s", tp_last_error());
    if (params)
        tpi_settings_activate_plain(params);
    if (*tp_last_error())
        tpi_set_error("%s", "");
    return params && tpi_active->enabled;
}

void tpi_plain_attach(const tpi_plain_host *to_host) {
    TPI_PUBLISH(host, to_host);
}

bool tpi_plain_prepare(int argc, char **argv) {
    if (!read_settings()) {
        tpi_errors_divert(NULL);
        return false;
    }
    /* Now, since a program may write over its arguments. */
    tpi_format(name, sizeof name, "%s", program_invocation_short_name);
    tpi_identity_read(argc, argv, false);
    tpi_identity_set_directory(host->directory);
    tpi_job_stand_alone(host->is_top());
    if (tpi_active->signals)
        tpi_signal_stack_install(&signal_stack);
    tpi_metrics_read(true, at_start);
    TPI_PUBLISH(is_on, true);
    return true;
}

void tpi_plain_begin(void) {
    tpi_errors_divert(write_error);
}

void tpi_plain_give_way(void) {
    TPI_PUBLISH(is_on, false);
    tpi_errors_divert(NULL);
    tpi_signal_stack_remove(signal_stack);
    if (host)
        host->replaced();
}

void tpi_plain_follow_fork(void) {
    is_forked = true;
    tpi_metrics_read(true, at_start);
    tpi_job_leave();
}

bool tpi_plain_is_on(void) {
    return TPI_ACQUIRE(is_on);
}

bool tpi_plain_is_top(void) {
    return host->is_top();
}

bool tpi_plain_is_idle(void) {
    return tpi_plain_is_on() && host->has_reporter();
}

tp_params *tpi_plain_params(void) {
    return params;
}

static void measure_process(tpi_timer *row, const tpi_meta *meta, int rank) {
    int64_t now[TPI_METRIC_COUNT];
    tpi_metrics_read(true, now);
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++) {
        int64_t start = tpi_metrics[m].reduction == TPI_TOTAL ? at_start[m] : 0;
        if (now[m] >= 0 && start >= 0)
            row->metrics[m] =
                tpi_spread_of(tpi_metric_value(m, (double)TPI_MAX(now[m] - start, 0)), rank);
    }
    row->metrics[TPI_CPU] = meta->cpu_seconds;
    row->metrics[TPI_MEASURED] = meta->seconds;
    row->measured_calls = 1;
}

bool tpi_plain_capture(tpi_capture *capture) {
    tpi_profile *profile = capture->profile;
    tpi_meta *meta = &profile->meta;
    tpi_timer *rows = TPI_NEW(&profile->pool, tpi_timer, 2);
    if (!rows)
        return false;
    meta->plain = true;
    meta->threads = 1;
    meta->untimed_seconds = tpi_spread_of(0, capture->rank);
    rows[0] = (tpi_timer){name, TPI_NONE, .calls = 1, .threads = 1, .ranks = 1};
    rows[0].inclusive = rows[0].exclusive = meta->seconds;
    measure_process(&rows[0], meta, capture->rank);
    rows[1] = rows[0];
    rows[1].max_calls = 1;
    profile->timers = rows;
    profile->timer_count = 1;
    profile->flat = (tpi_flat){rows + 1, 1};
    return true;
}

/* Another process's figures stand for the top one's rank. */
static void adopt(tpi_profile *profile) {
    tpi_meta *meta = &profile->meta;
    meta->job_ranks = (uint64_t)tpi_place->ranks;
    meta->rank = tpi_place->ranks > 1 ? tpi_place->rank : -1;
    meta->run_id = tpi_place->run_id;
    tpi_spread *const own[] = {&meta->seconds, &meta->untimed_seconds, &meta->cpu_seconds,
                               &meta->resident_bytes, &meta->peak_resident_bytes};
    for (size_t i = 0; i < TPI_COUNT(own); i++)
        own[i]->max_rank = tpi_place->rank;
    for (int m = 0; m < TPI_METRIC_COUNT && profile->timer_count && profile->flat.count; m++)
        profile->timers->metrics[m].max_rank = profile->flat.rows->metrics[m].max_rank =
            tpi_place->rank;
}

bool tpi_plain_choose(tpi_profile *profile, bool is_last) {
    if (!host->choose(profile, is_last))
        return false;
    adopt(profile);
    if (!is_last) {
        profile->meta.ended_by = "checkpoint";
        profile->meta.complete = false;
    }
    if (is_last && held.length)
        write_error(held.data, held.length);
    return true;
}

/* A stream, such as /dev/stdout, changes all the time and cannot be overwritten. */
static uint64_t stamp_file(uint64_t *names, const char *pattern, bool own) {
    char path[PATH_MAX];
    struct stat file;
    if (!*pattern || !tpi_file_name(path, pattern, own))
        return 0;
    *names = tpi_hash_word(*names + tpi_hash_text(path, strlen(path)));
    if (stat(path, &file) != 0 || !file.st_size || tpi_file_is_stream(path))
        return 0;
    uint64_t changed = (uint64_t)file.st_mtim.tv_sec << 30 | (uint64_t)file.st_mtim.tv_nsec;
    return tpi_hash_word(tpi_hash_word(file.st_ino + changed) + (uint64_t)file.st_size);
}

/* A job that died has left only its ranks' own profiles. */
tpi_stamp tpi_plain_stamp(void) {
    tpi_stamp stamp = {0};
    stamp.files[0] = stamp_file(&stamp.names, tpi_active->output_file, false);
    stamp.files[1] = stamp_file(&stamp.names, tpi_active->profile_file, false);
    stamp.files[2] = stamp_file(&stamp.names, tpi_active->profile_file, true);
    char path[PATH_MAX];
    if (tpi_node_file_name(path, tpi_active->profile_file))
        stamp.files[2] = tpi_slot_stamp_of(path, tpi_file_rank());
    return stamp;
}

tpi_stamp tpi_plain_first_stamp(void) {
    bool is_wanted = read_settings();
    tpi_errors_divert(NULL);
    tpi_identity_read(0, NULL, false);
    tpi_job_stand_alone(true);
    return is_wanted ? tpi_plain_stamp() : (tpi_stamp){0};
}

void tpi_plain_tell_of_files(void) {
    host->wrote_files();
}

void tpi_plain_tell_of_end(void) {
    if (TPI_ACQUIRE(host))
        host->ends();
}

/* The top process saves what the others last offered, which should not be a whole period old. */
double tpi_plain_haste(void) {
    return tpi_plain_is_on() && !host->is_top() ? CHILD_HASTE : 1;
}

/* Our flush raises no SIGPIPE, where that of exit would. So a plain run flushes only to keep the
 * order within one file, and only while that has a reader. */
bool tpi_plain_lets_flush(void) {
    if (!tpi_plain_is_on())
        return true;
    struct stat out, error;
    struct pollfd broken = {.fd = STDOUT_FILENO};
    return host->is_top() && fstat(STDOUT_FILENO, &out) == 0 &&
           fstat(host->error_stream(), &error) == 0 && out.st_dev == error.st_dev &&
           out.st_ino == error.st_ino && poll(&broken, 1, 0) == 0;
}

/* A shell dies at once, before its program has offered its figures. Only a process that is sure to
 * die, and has no thread that could wait for them, may reap its children. */
void tpi_plain_await_children(void) {
    if (!tpi_plain_is_on() || getpid() == 1)
        return;
    bool has_own_thread =
        !is_forked && ((tpi_active->checkpoint_seconds > 0 && *tpi_active->profile_file) ||
                       (tpi_active->hang_seconds > 0 && host->is_top()));
    if (tpi_process_threads() != 1U + has_own_thread)
        return;
    for (int naps = 0; naps < CHILD_PATIENCE_MILLISECONDS; naps++) {
        pid_t child = 0;
        while ((child = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (child < 0)
            return;
        tpi_sleep_microseconds(1000);
    }
}
