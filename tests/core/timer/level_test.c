/* Which calls are measured, on the fake clock, where a reading is taken to cost 10 us. The readers
 * are the real ones. */
#include "base/process.h"
#include "core/timer/level.h"
#include "support/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define CALL_COST_MS 0.02

static void start(void) {
    start_fake_run("tiny_profiler.max_overhead = 0");
    tpi_levels_start(0);
}

static void call(const char *name, int times, double ms) {
    for (int i = 0; i < times; i++) {
        TP_SCOPE(name);
        pass_ms(ms);
    }
}

static uint64_t measured_calls(const char *path) {
    return timer_at(snapshot(), path)->measured_calls;
}

static double metric(const char *path, int which) {
    const tpi_spread *spread = &timer_at(snapshot(), path)->metrics[which];
    return spread->measured ? spread->max : -1;
}

static bool is_on_hot_path(const char *name) {
    TP_SCOPE(name);
    return tpi_self->current->state == TP_PRIVATE_TIMED;
}

/* Not through Check, which writes down each assertion that holds. */
static void write_in(const char *name, int file, size_t bytes) {
    static const char zeros[4096];
    TP_SCOPE(name);
    pass_ms(20);
    tpi_process_resident();
    if (write(file, zeros, bytes) < 0)
        ck_abort_msg("cannot write");
}

TEST(every_call_of_a_long_timer_is_measured_and_the_first_of_a_short_one) {
    start();
    call("long", 300, 10);
    call("short", 300, 0.1);
    ck_assert_uint_eq(measured_calls("long"), 300);
    assert_ms(metric("long", TPI_MEASURED), 3000);
    ck_assert_uint_eq(measured_calls("short"), 2);
    assert_ms(metric("short", TPI_MEASURED), 0.2);
    ck_assert_uint_eq(flat_row(&snapshot()->flat, "short")->measured_calls, 2);
}

TEST(a_middling_timer_is_sampled) {
    start();
    call("middling", 1001, 2);
    ck_assert_uint_eq(measured_calls("middling"), 2 + 2000 / 50);
}

TEST(a_timer_that_becomes_long_gets_them_and_loses_them_again) {
    start();
    call("work", 1000, 0.001);
    call("work", 20, 10);
    ck_assert_uint_eq(measured_calls("work"), 2 + 19);
    call("work", 100000, 0.001);
    ck_assert_uint_eq(measured_calls("work"), 2 + 19 + 10);
    ck_assert(is_on_hot_path("work"));
}

TEST(a_timer_on_the_hot_path_comes_back_at_its_next_review) {
    start();
    call("work", 100 * 256 - 100, 0.001);
    ck_assert(is_on_hot_path("work"));
    call("work", 99 + 51, 10);
    ck_assert_uint_eq(measured_calls("work"), 2 + 50);
}

TEST(one_stall_does_not_keep_a_timer_off_the_hot_path) {
    start();
    call("work", 100 * 256 + 10, 0.001);
    call("work", 1, 1000);
    call("work", 256, 0.001);
    ck_assert(is_on_hot_path("work"));
}

TEST(a_timer_that_is_long_now_and_then_stays_measured) {
    start();
    for (int plot = 0; plot < 5; plot++) {
        call("plot", 1, 100);
        for (int step = 0; step < 49; step++) {
            pass_ms(5);
            call("plot", 1, 0);
        }
    }
    ck_assert_uint_eq(measured_calls("plot"), 250);
}

TEST(a_step_timer_still_ends_steps_when_it_is_no_longer_watched) {
    start_fake_run("tiny_profiler.step_timer = step");
    tpi_levels_start(0);
    call("step", 30000, 0.001);
    ck_assert_uint_eq(snapshot()->meta.steps, 30000);
}

static double share_spent(void) {
    const tpi_profile *p = snapshot();
    double calls = 0;
    for (size_t i = 0; i < p->timer_count; i++)
        calls += (double)p->timers[i].measured_calls;
    return calls * CALL_COST_MS / (1e3 * p->meta.seconds.max);
}

TEST(first_calls_stay_within_one_per_cent_and_leave_enough_for_a_long_timer) {
    start();
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        if (i % 1000 == 0)
            call("long", 1, 10);
        call(name, 1, 0.05);
    }
    ck_assert_double_lt(share_spent(), 0.01);
    ck_assert_double_gt(share_spent(), 0.002);
    ck_assert_uint_eq(measured_calls("long"), 20);
    size_t unmeasured = 0;
    const tpi_profile *p = snapshot();
    for (size_t i = 0; i < p->timer_count; i++)
        unmeasured += !p->timers[i].metrics[TPI_CPU].measured;
    ck_assert_uint_gt(unmeasured, 19000);
}

static void nest(int depth) {
    TP_SCOPE("level");
    if (depth)
        nest(depth - 1);
    else
        pass_ms(10);
}

TEST(deep_nests_of_long_timers_stay_within_one_per_cent) {
    start();
    for (int i = 0; i < 300; i++)
        nest(40);
    ck_assert_double_lt(share_spent(), 0.01);
}

TEST(a_long_run_spends_far_less_and_still_measures_a_rare_timer) {
    start();
    for (int i = 0; i < 5000; i++) {
        nest(5);
        call("plot", i % 1000 == 999, 20);
    }
    ck_assert_double_lt(share_spent(), 0.0015);
    ck_assert_uint_eq(measured_calls("plot"), 5);
}

static void short_task(int number) {
    (void)number;
    call("task", 1, 1);
}

static void long_task(int number) {
    (void)number;
    call("long task", 30, 20);
}

TEST(many_short_threads_stay_within_one_per_cent_and_a_late_long_one_is_measured) {
    start();
    for (int i = 0; i < 500; i++)
        on_threads(1, short_task);
    ck_assert_double_lt(share_spent(), 0.01);
    const tpi_timer *task = timer_at(snapshot(), "task");
    assert_ms(task->metrics[TPI_MEASURED].avg, 1);
    ck_assert_uint_eq(task->metrics[TPI_MEASURED].missing, 500 - task->measured_calls);
    pass_ms(100);
    on_threads(1, long_task);
    ck_assert_uint_eq(measured_calls("long task"), 30);
}

TEST(io_is_exact_and_leaves_out_our_own_reads) {
    int file = open("/dev/null", O_WRONLY);
    start();
    {
        TP_SCOPE("outer");
        for (int i = 0; i < 5; i++) {
            write_in("write", file, 1000);
            write_in("idle", file, 0);
        }
    }
    ck_assert_double_eq(metric("outer", TPI_IO_BYTES), 5000);
    ck_assert_double_eq(metric("outer/write", TPI_IO_BYTES), 5000);
    ck_assert_double_eq(metric("outer/idle", TPI_IO_BYTES), 0);
}

TEST(touched_pages_are_faults_and_growth_until_they_are_given_back) {
    start();
    for (int keeps = 0; keeps < 2; keeps++) {
        TP_SCOPE(keeps ? "keeps" : "frees");
        char *pages =
            mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t at = 0; at < 64 * MIB; at += 4 * KIB)
            pages[at] = 1;
        if (!keeps)
            munmap(pages, 64 * MIB);
    }
    ck_assert_double_ge(metric("keeps", TPI_GROWTH), 60 * MIB);
    ck_assert_double_lt(metric("frees", TPI_GROWTH), 32 * MIB);
    ck_assert_double_ge(metric("frees", TPI_FAULTS), 32);
    ck_assert_double_gt(metric("frees", TPI_CPU), 0);
}

TEST(what_cannot_be_read_is_not_measured_and_errno_stays) {
    start();
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, files.rlim_max});
    errno = EDOM;
    call("work", 1, 20);
    int after = errno;
    setrlimit(RLIMIT_NOFILE, &files);
    ck_assert_int_eq(after, EDOM);
    ck_assert_double_eq(metric("work", TPI_IO_BYTES), -1);
    ck_assert_double_ge(metric("work", TPI_FAULTS), 0);
}

TEST(a_pause_and_a_reset_are_left_out_of_an_open_call) {
    int file = open("/dev/null", O_WRONLY);
    start();
    TP_SCOPE("main");
    write_in("write", file, 1);
    tp_reset();
    write_in("write", file, 10);
    tp_pause();
    write_in("write", file, 100);
    tp_resume();
    write_in("write", file, 1000);
    ck_assert_double_eq(metric("main", TPI_IO_BYTES), 1010);
    ck_assert_double_eq(metric("main/write", TPI_IO_BYTES), 1010);
    ck_assert_uint_eq(measured_calls("main"), 1);
    ck_assert_uint_eq(measured_calls("main/write"), 2);
    assert_ms(metric("main", TPI_MEASURED), 40);
}

static void look_from_outside(int number) {
    (void)number;
    ck_assert_uint_eq(measured_calls("work"), 1);
    assert_ms(metric("work", TPI_MEASURED), 20);
    tp_reset();
}

TEST(another_thread_leaves_an_open_call_out) {
    start();
    call("work", 1, 20);
    {
        TP_SCOPE("work");
        pass_ms(30);
        on_threads(1, look_from_outside);
    }
    ck_assert_double_eq(metric("work", TPI_CPU), -1);
}

TEST(a_second_run_starts_afresh) {
    start();
    call("work", 5, 20);
    tp_finalize();
    start();
    call("work", 5, 0.1);
    ck_assert_uint_eq(measured_calls("work"), 2);
}

TEST(runs_whose_nodes_are_dropped_are_still_measured_whole) {
    for (int run = 0; run < 8; run++) {
        start();
        for (int i = 0; i < (run % 2 ? 1 : 500); i++) {
            char name[16];
            snprintf(name, sizeof name, "t%d", i);
            call(name, 1, 0);
        }
        ck_assert(snapshot()->main_thread.metrics[TPI_CPU].measured);
        tp_finalize();
    }
}
