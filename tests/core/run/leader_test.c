/* Rank 0 of two, on which memory runs out between the merge and the saving. */
#include "core/run/addon.h"
#include "support/run.h"

#include <sys/resource.h>

#ifndef TESTS_SHARE_MEMORY
static tpi_job_step step_wanted;

static void join(tpi_seat *seat) {
    *seat = (tpi_seat){.ranks = 2, .has_team = true, .is_first = true};
}

static void arrive(tpi_job_step wanted, bool measuring) {
    (void)measuring;
    step_wanted = wanted;
}

static bool have_met(tpi_job_step *step, bool *leads) {
    *step = step_wanted;
    return *leads = true;
}

static bool merge_too_much(tpi_profile *profile) {
    static char command[16 << 20];
    memset(command, 'x', sizeof command - 1);
    profile->meta.command = command;
    profile->meta.ranks = 2;
    return setrlimit(RLIMIT_AS, &(struct rlimit){1, RLIM_INFINITY}) == 0;
}

static void broadcast(tpi_text *text) {
    (void)text;
}

static void agree(tpi_verdict *verdict) {
    (void)verdict;
}

static bool collect(tpi_text *chorus) {
    (void)chorus;
    return true;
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

/* On success the ranks would remove their own files, which are then all there is of them. */
TEST(a_profile_of_the_leader_alone_is_no_success) {
    static const tpi_job job = {join,    arrive, have_met, broadcast, merge_too_much, agree,
                                collect, start,  stop,     capture,   .stand = stand};
    capture_stderr();
    tpi_job_attach(&job);
    start_run("tiny_profiler.profile_file = /dev/stderr");
    tp_status status = tp_finalize();
    setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    ck_assert_int_eq(status, TP_NO_MEMORY);
    ck_assert_ptr_nonnull(strstr(tp_last_error(), "the other ranks' figures"));
}
#endif
