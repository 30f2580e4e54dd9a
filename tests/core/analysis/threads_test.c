#include "core/analysis/conclude.h"
#include "core/profile/merge.h"
#include "figures.h"

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-9)

enum { STEP, PUSH, SOLVE };
static tpi_timer timers[3];

static tpi_thread_balance sums(double slowest, double mean, double lead) {
    return (tpi_thread_balance){slowest, mean, slowest - mean, 3, lead};
}

/* 100 s on 4 threads: 20 serial, and 80 in the regions of step/push and step/solve. */
static void start_threads(tpi_thread_balance push, tpi_thread_balance solve) {
    tpi_thread_balance both = sums(push.slowest_seconds + solve.slowest_seconds,
                                   push.mean_seconds + solve.mean_seconds, 0);
    start(1);
    profile.meta.seconds = (tpi_spread)ONE(100);
    timers[STEP] = (tpi_timer){"step", TPI_NONE, .openmp = both};
    timers[PUSH] = (tpi_timer){"push", STEP, .openmp = push};
    timers[SOLVE] = (tpi_timer){"solve", STEP, .openmp = solve};
    for (size_t i = 0; i < TPI_COUNT(timers); i++) {
        timers[i].calls = timers[i].threads = timers[i].ranks = 1;
        timers[i].inclusive = (tpi_spread)ONE(i == STEP ? 100 : 40);
        timers[i].exclusive = (tpi_spread)ONE(i == STEP ? 20 : 40);
    }
    SET(profile.timers, profile.timer_count, timers);
    profile.meta.openmp = (tpi_openmp){4,
                                       20 + 4 * both.mean_seconds,
                                       60,
                                       4 * both.lost_seconds,
                                       4 * (80 - both.slowest_seconds),
                                       .balance = both};
}

static const tpi_finding *only_finding(void) {
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_eq(profile.finding_count, 1);
    ck_assert_str_eq(profile.findings->kind, TPI_THREAD_IMBALANCE);
    return profile.findings;
}

TEST(ratios_and_factors_come_from_the_sums) {
    start_threads(sums(40, 20, 20), sums(35, 35, 0));
    ck_assert(tpi_conclude(&profile));
    assert_near(timers[PUSH].thread_imbalance, 2);
    assert_near(timers[SOLVE].thread_imbalance, 1);
    assert_near(timers[STEP].thread_imbalance, 75.0 / 55);
    const tpi_thread_efficiency *threads = &profile.efficiency.threads;
    assert_near(threads->serialization, 240.0 / 300);
    assert_near(threads->load_balance, 300.0 / 380);
    assert_near(threads->scheduling, 380.0 / 400);
    assert_near(threads->parallel, 0.6);
    assert_near(profile.efficiency.parallel, 0.6);
}

TEST(the_finding_names_the_uneven_timer_and_a_steady_straggler) {
    start_threads(sums(40, 20, 14), sums(35, 35, 0));
    const tpi_finding *finding = only_finding();
    ck_assert_uint_eq(finding->timer, PUSH);
    assert_near(finding->seconds, 20);
    ck_assert_str_eq(finding->text,
                     "20.0 s lost to imbalance over threads, most in step/push (2.0x). "
                     "Thread 3 is nearly always the slowest: try schedule(dynamic).");
}

TEST(a_small_lead_is_a_straggler_that_moves) {
    start_threads(sums(40, 20, 13), sums(35, 35, 0));
    assert_contains(only_finding()->text, "The slow thread changes");
}

TEST(work_that_one_thread_does_alone_must_first_be_cut) {
    start_threads(sums(40, 10, 30), sums(35, 35, 0));
    assert_contains(only_finding()->text, "(4.0x). Thread 3 does nearly all the work: cut it");
}

TEST(a_loss_that_two_timers_share_is_their_parents) {
    start_threads(sums(40, 30, 0), sums(40, 30, 0));
    ck_assert_uint_eq(only_finding()->timer, STEP);
}

TEST(a_loss_that_no_timer_has_most_of_has_no_path) {
    start_threads(sums(40, 30, 0), sums(35, 30, 0));
    timers[STEP].openmp.lost_seconds = 15;
    profile.meta.openmp.balance.lost_seconds = 40;
    ck_assert_uint_eq(only_finding()->timer, TPI_NONE);
    assert_contains(only_finding()->text,
                    "40.0 s lost to imbalance over threads, 10.0 s of it in step/push");
}

TEST(an_estimated_timer_has_no_ratio_and_does_not_hide_its_children) {
    start_threads(sums(40, 20, 0), sums(35, 35, 0));
    timers[STEP].openmp = (tpi_thread_balance){0};
    ck_assert_uint_eq(only_finding()->timer, PUSH);
    assert_near(timers[STEP].thread_imbalance, 0);
}

TEST(uneven_work_that_costs_little_is_no_finding_and_is_not_shown) {
    start_threads(sums(40, 31, 9), sums(35, 20, 0));
    timers[SOLVE].openmp.lost_seconds = 0;
    profile.meta.openmp.balance.lost_seconds = 9;
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_eq(profile.finding_count, 0);
    tpi_sheet sheet = tpi_analyse_timers(analysis(0), NULL);
    assert_figure(sheet.lines[PUSH], THREAD_IMBALANCE, 40.0 / 31);
    assert_absent(sheet.lines[SOLVE], THREAD_IMBALANCE);
}

TEST(ranks_merge_by_their_sums_and_lose_their_mean) {
    tpi_profile job;
    tpi_profile_init(&job);
    job.meta.ranks = 0;
    start_threads(sums(40, 10, 30), sums(35, 35, 0));
    ck_assert(tpi_conclude(&profile) && tpi_profile_merge(&job, &profile));
    start_threads(sums(40, 30, 10), sums(35, 35, 0));
    ck_assert(tpi_profile_merge(&job, &profile));
    profile = job;
    assert_near(only_finding()->seconds, 20);
    assert_contains(only_finding()->text, "(2.0x). On each rank, one thread is nearly always");
    assert_near(profile.efficiency.threads.parallel, 0.6);
    assert_near(profile.efficiency.parallel, 0);
}

TEST(a_run_without_teams_has_no_figures_of_them) {
    start(1);
    ck_assert(tpi_conclude(&profile));
    assert_near(profile.efficiency.threads.parallel, 0);
    assert_near(profile.efficiency.parallel, 0);
}

TEST_REPEATED(one_brief_phase_alone_makes_no_finding, 2) {
    start_threads(sums(40, 29, 0), sums(35, 35, 0));
    profile.meta.openmp.worst_phase_seconds = _i ? 30 : 3;
    profile.meta.openmp.worst_phase_lost_seconds = 2;
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_eq(profile.finding_count, _i);
}
