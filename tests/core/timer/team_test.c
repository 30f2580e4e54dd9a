/* A team of three real threads, which take turns on the fake clock as a script tells them. */
#include "core/timer/estimate.h"
#include "core/timer/stall.h"
#include "core/timer/team.h"
#include "support/run.h"

#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

enum { THREADS = 3 };

static const tpi_teams *const teams = &tpi_team_calls;
static uint64_t region;
static __thread tpi_team_seat *seat;
static sem_t turns[THREADS], done;
static void (*errand)(int thread, const char *name);
static const char *errand_name;
static int64_t stall;

static void *serve(void *turn) {
    for (;;) {
        sem_wait(turn);
        errand((int)((sem_t *)turn - turns), errand_name);
        sem_post(&done);
    }
    return NULL;
}

/* `threads` is such as "02". */
static void on(const char *threads, void (*what)(int, const char *), const char *name) {
    for (errand = what, errand_name = name; *threads; threads++) {
        if (*threads == '0') {
            what(0, name);
        } else {
            sem_post(&turns[*threads - '0']);
            sem_wait(&done);
        }
    }
}

#define ERRAND(title, ...)                                                                         \
    static void title(int thread, const char *name) {                                              \
        (void)thread, (void)name;                                                                  \
        __VA_ARGS__;                                                                               \
    }
ERRAND(joins, seat = teams->join(region, thread, THREADS))
ERRAND(waits, teams->tell(seat, TPI_TEAM_WAIT))
ERRAND(works, teams->tell(seat, TPI_TEAM_WORK))
ERRAND(takes_task, teams->tell(seat, TPI_TEAM_TASK))
ERRAND(passes, teams->tell(seat, TPI_TEAM_PASS))
ERRAND(begins, tp_begin(name))
ERRAND(ends, tp_end(name))

static int64_t take_stall(void) {
    return __atomic_exchange_n(&stall, 0, __ATOMIC_RELAXED);
}

static void start(void) {
    start_fake_run("");
    tpi_stalls_fake(take_stall);
    sem_init(&done, 0, 0);
    for (int i = 1; i < THREADS; i++) {
        pthread_t thread;
        sem_init(&turns[i], 0, 0);
        ck_assert_int_eq(pthread_create(&thread, NULL, serve, &turns[i]), 0);
        pthread_detach(thread);
    }
}

static void fork_team(void) {
    ck_assert((region = teams->fork()));
    on("012", joins, NULL);
}

static void wait_after(double milliseconds, const char *threads) {
    pass_ms(milliseconds);
    on(threads, waits, NULL);
}

/* Two threads work for 10 ms, and one for 40. */
static void uneven_phase(int slow) {
    wait_after(10, (const char *[]){"12", "02", "01"}[slow]);
    wait_after(30, (const char *[]){"0", "1", "2"}[slow]);
}

static void uneven_region(int slow) {
    fork_team();
    uneven_phase(slow);
    teams->end(region);
}

static void assert_sums(const tpi_thread_balance *sums, double slowest, double mean, double lost) {
    assert_ms(sums->slowest_seconds, slowest);
    assert_ms(sums->mean_seconds, mean);
    assert_ms(sums->lost_seconds, lost);
}

static const tpi_thread_balance *sums_at(const char *path) {
    return &timer_at(snapshot(), path)->openmp;
}

TEST(a_timer_outside_regions_and_its_ancestors_have_their_sums) {
    start();
    TP_SCOPE("main");
    uneven_region(1);
    TP_SCOPE("push");
    uneven_region(2);
    uneven_region(2);
    assert_sums(sums_at("main/push"), 80, 40, 40);
    assert_ms(sums_at("main/push")->lead_seconds, 40);
    assert_sums(sums_at("main"), 120, 60, 60);
    assert_ms(sums_at("main")->lead_seconds, 20);
    ck_assert_uint_eq(sums_at("main")->slow_thread, 2);
}

TEST(the_threads_time_is_busy_serial_uneven_or_lost_to_scheduling) {
    start();
    pass_ms(100);
    fork_team();
    uneven_phase(0);
    pass_ms(5);
    teams->end(region);
    const tpi_openmp *run = &snapshot()->meta.openmp;
    ck_assert_uint_eq(run->threads, THREADS);
    assert_ms(run->busy_seconds, 100 + 60);
    assert_ms(run->serial_seconds, 2 * 100);
    assert_ms(run->imbalance_seconds, 2 * 30);
    assert_ms(run->scheduling_seconds, 3 * 5);
}

TEST(a_timer_around_barriers_leaves_their_waiting_out) {
    start();
    TP_SCOPE("main");
    fork_team();
    on("012", begins, "inside");
    for (int slow = 0; slow < THREADS; slow++) {
        uneven_phase(slow);
        on("120", passes, NULL);
    }
    on("012", ends, "inside");
    on("012", waits, NULL);
    teams->end(region);
    assert_sums(sums_at("main/inside"), 120, 60, 60);
    assert_sums(sums_at("main"), 120, 60, 60);
    assert_ms(timer_at(snapshot(), "main/inside")->inclusive.min, 120);
}

TEST(a_thread_that_never_enters_a_timer_counts_as_zero) {
    start();
    for (int round = 0; round < 300; round++) {
        const char *one = (const char *[]){"0", "1", "2"}[round % THREADS];
        fork_team();
        on(one, begins, "alone");
        pass_ms(3);
        on(one, ends, "alone");
        on("012", waits, NULL);
        teams->end(region);
    }
    assert_sums(sums_at("alone"), 900, 300, 0);
}

TEST(calls_on_the_hot_path_are_seen_whichever_of_many_siblings_they_are) {
    static const char *const names[] = {"a", "b", "c", "d"};
    start();
    for (int round = 0; round < 8; round++) {
        fork_team();
        for (int call = 0; call < 12; call++) {
            const char *name = names[call < 9 ? round % 4 : (round + 1) % 4];
            on("01", begins, name);
            pass_ms(3);
            on("01", ends, name);
        }
        on("012", waits, NULL);
        teams->end(region);
    }
    for (size_t i = 0; i < TPI_COUNT(names); i++)
        assert_sums(sums_at(names[i]), 72, 48, 0);
}

TEST(a_region_lists_only_the_timers_that_it_enters) {
    start();
    for (int i = 0; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tp_begin(name);
        tp_end(name);
    }
    fork_team();
    tp_begin("7");
    tp_end("7");
    ck_assert_str_eq(tpi_self->lap.listed->name, "7");
    ck_assert_ptr_null(tpi_self->lap.listed->lap.next);
}

TEST(a_task_at_a_barrier_is_work_and_the_wait_before_it_is_not) {
    start();
    fork_team();
    on("012", begins, "inside");
    wait_after(0, "12");
    pass_ms(10);
    on("1", takes_task, NULL);
    on("1", begins, "task");
    wait_after(20, "0");
    pass_ms(40);
    on("1", ends, "task");
    on("1", waits, NULL);
    on("012", passes, NULL);
    on("012", ends, "inside");
    on("012", waits, NULL);
    teams->end(region);
    /* Thread 2 had run out of work only once the last task was taken, at 10 ms. */
    assert_sums(&snapshot()->meta.openmp.balance, 60, 30, (30 + 50) / 3.0);
    assert_sums(sums_at("inside"), 60, 30, (30 + 50) / 3.0);
    assert_sums(sums_at("inside/task"), 60, 20, (30 + 50) / 3.0);
}

TEST(a_wait_for_tasks_leaves_the_timers_that_are_open) {
    start();
    fork_team();
    pass_ms(50);
    on("0", begins, "spawn");
    wait_after(6, "012");
    pass_ms(20);
    on("0", works, NULL);
    on("0", ends, "spawn");
    on("0", waits, NULL);
    teams->end(region);
    assert_sums(sums_at("spawn"), 6, 2, 0);
}

TEST(a_stall_is_no_work) {
    start();
    fork_team();
    on("012", begins, "inside");
    wait_after(10, "01");
    stall = 30000000;
    wait_after(30, "2");
    teams->end(region);
    assert_sums(sums_at("inside"), 10, 10, 0);
    assert_ms(snapshot()->meta.openmp.scheduling_seconds, 90);
}

TEST(threads_that_end_together_lose_nothing_however_little_a_stalled_one_did) {
    start();
    fork_team();
    stall = 6000000;
    wait_after(9, "201");
    teams->end(region);
    assert_sums(&snapshot()->meta.openmp.balance, 9, 7, 0);
}

TEST(a_nested_region_is_not_measured_and_one_in_a_team_of_one_is) {
    start();
    uint64_t outer = teams->fork();
    ck_assert_ptr_null(teams->join(outer, 0, 1));
    fork_team();
    ck_assert_uint_eq(teams->fork(), 0);
    uneven_phase(1);
    teams->end(region);
    pass_ms(7);
    teams->end(outer);
    assert_sums(&snapshot()->meta.openmp.balance, 40, 20, 20);
    assert_ms(snapshot()->meta.openmp.serial_seconds, 2 * 7);
}

TEST(a_phase_that_some_thread_left_early_counts_for_nothing) {
    start();
    uneven_region(0);
    fork_team();
    wait_after(10, "01");
    teams->end(region);
    assert_sums(&snapshot()->meta.openmp.balance, 40, 20, 20);
    assert_ms(snapshot()->meta.openmp.serial_seconds, 0);
}

TEST(a_cancelled_barrier_ends_no_phase) {
    start();
    fork_team();
    wait_after(10, "01");
    pass_ms(30);
    on("01", works, NULL);
    on("012", waits, NULL);
    teams->end(region);
    assert_sums(&snapshot()->meta.openmp.balance, 40, 20, 20);
}

TEST(a_snapshot_inside_a_region_leaves_the_open_phase_out) {
    start();
    fork_team();
    uneven_phase(0);
    on("012", passes, NULL);
    pass_ms(500);
    assert_ms(snapshot()->meta.openmp.busy_seconds, 60);
    assert_ms(snapshot()->meta.openmp.serial_seconds, 0);
}

TEST(a_pause_and_a_reset_leave_their_regions_out) {
    start();
    TP_SCOPE("main");
    uneven_region(0);
    tp_reset();
    ck_assert_uint_eq(snapshot()->meta.openmp.threads, 0);
    uneven_region(1);
    tp_pause();
    uneven_region(2);
    fork_team();
    pass_ms(50);
    tp_resume();
    uneven_phase(2);
    on("012", passes, NULL);
    uneven_phase(1);
    teams->end(region);
    assert_sums(sums_at("main"), 80, 40, 40);
    assert_ms(snapshot()->meta.openmp.busy_seconds, 120);
}

TEST(nothing_is_measured_between_runs_and_the_next_starts_afresh) {
    start();
    uneven_region(0);
    tp_finalize();
    ck_assert_uint_eq(teams->fork(), 0);
    start_fake_run("");
    fork_team();
    on("012", begins, "inside");
    uneven_phase(1);
    teams->end(region);
    assert_sums(&snapshot()->meta.openmp.balance, 40, 20, 20);
    assert_sums(sums_at("inside"), 40, 20, 20);
}

TEST(an_estimated_timer_has_no_sums_of_its_own_calls) {
    start();
    TP_SCOPE("main");
    fork_team();
    on("012", begins, "tiny");
    pass_ms(1);
    on("012", ends, "tiny");
    tpi_hush hush;
    tpi_tree_enter(&hush);
    tpi_node *tiny = tpi_self->lap.listed;
    ck_assert(tpi_estimates_begin(tpi_self, tiny));
    tiny->estimate->has_counted_calls = true;
    tpi_tree_leave(&hush);
    uneven_phase(0);
    teams->end(region);
    ck_assert(timer_at(snapshot(), "main/tiny")->error_seconds > 0);
    assert_sums(sums_at("main/tiny"), 0, 0, 0);
    assert_sums(sums_at("main"), 41, 21, 20);
}

TEST(a_region_raises_no_floating_point_flag) {
    start_run("");
    feclearexcept(FE_ALL_EXCEPT);
    region = teams->fork();
    seat = teams->join(region, 0, 2);
    tpi_sleep_microseconds(2000);
    teams->tell(seat, TPI_TEAM_WAIT);
    teams->tell(teams->join(region, 1, 2), TPI_TEAM_WAIT);
    teams->end(region);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    ck_assert_uint_eq(snapshot()->meta.openmp.threads, 2);
}

TEST(the_worst_of_many_phases_is_kept_until_a_reset) {
    start();
    fork_team();
    wait_after(10, "01");
    wait_after(90, "2");
    teams->end(region);
    assert_ms(snapshot()->meta.openmp.worst_phase_seconds, 0);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < TPI_MANY_TIMES; i++)
            uneven_region(1);
        assert_ms(snapshot()->meta.openmp.worst_phase_seconds, round ? 40 : 100);
        assert_ms(snapshot()->meta.openmp.worst_phase_lost_seconds, round ? 20 : 60);
        tp_reset();
    }
}
