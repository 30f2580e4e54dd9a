/* Imbalance over ranks, efficiency, and the findings on why ranks wait. */
#include "core/analysis/conclude.h"
#include "core/analysis/jobs.h"
#include "core/analysis/select.h"
#include "support/test.h"

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 1e-5)

static tpi_profile profile;

static const tpi_finding *only_finding(const char *kind) {
    ck_assert_uint_eq(profile.finding_count, 1);
    ck_assert_str_eq(profile.findings[0].kind, kind);
    return &profile.findings[0];
}

static double straggler_moves(int rank, int step, int timer) {
    return timer == PUSH && step % 4 == rank ? 1 : 0;
}

TEST(a_straggler_that_moves_is_imbalance_in_its_work_and_not_communication) {
    run_job(&profile, (job_story){4, 8, .seconds = straggler_moves});
    ck_assert(profile.timers[PUSH].inclusive.min == profile.timers[PUSH].inclusive.max);
    assert_near(profile.timers[PUSH].imbalance, 4);
    assert_near(profile.timers[STEP].imbalance, 1);
    assert_near(profile.efficiency.load_balance, 0.25);
    assert_near(profile.efficiency.communication, 1);
    assert_near(profile.efficiency.parallel, 0.25);
    const tpi_finding *finding = only_finding(TPI_IMBALANCE);
    ck_assert(finding->timer == PUSH && finding->rank == -1);
    assert_near(finding->seconds, 6);
    assert_contains(finding->text, "6.00 s lost to imbalance, most in step/push (4.0x). The slow "
                                   "rank changes with the step");
}

TEST(a_sample_of_the_steps_stands_for_all) {
    run_job(&profile, (job_story){4, 1000, straggler_moves, .kept_one_in = 7});
    assert_near(profile.timers[PUSH].imbalance, 4);
    assert_near(profile.efficiency.load_balance, 0.25);
    assert_near(only_finding(TPI_IMBALANCE)->seconds, 750);
}

static double slow_start_then_even(int rank, int step, int timer) {
    return timer != PUSH ? 0 : step == 1 && rank == 0 ? 5 : 1;
}

TEST(the_first_step_stands_only_for_itself) {
    run_job(&profile, (job_story){4, 100, slow_start_then_even, .kept_one_in = 20});
    assert_near(profile.timers[PUSH].imbalance, 104.0 / 101);
    assert_near(profile.efficiency.load_balance, 101.0 / 104);
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double rank_5_is_slow(int rank, int step, int timer) {
    (void)step;
    return timer == SOLVE ? (rank == 5 ? 3 : 1) : timer == PUSH ? 2 : 0;
}

TEST(a_rank_that_is_always_slow_is_named_with_its_host) {
    run_job(&profile, (job_story){8, 10, .seconds = rank_5_is_slow});
    assert_near(profile.timers[SOLVE].imbalance, 2.4);
    assert_near(profile.timers[PUSH].imbalance, 1);
    const tpi_finding *finding = only_finding(TPI_IMBALANCE);
    ck_assert(finding->timer == SOLVE && finding->rank == 5);
    assert_contains(finding->text, "Rank 5 (node1) is always the slow one");
}

static double half_are_slow(int rank, int step, int timer) {
    return timer == SOLVE && rank >= 2 ? 1 + (rank % 2 == step % 2) * 0.01 * rank : 0;
}

TEST(ranks_that_are_all_slow_throughout_are_no_moving_straggler) {
    run_job(&profile, (job_story){4, 10, .seconds = half_are_slow});
    assert_contains(only_finding(TPI_IMBALANCE)->text, "Rank 3 (node0) is the slowest throughout");
}

static double one_host_is_slow(int rank, int step, int timer) {
    return timer != SOLVE ? 0 : rank == 4 + step % 4 ? 3 : 1;
}

TEST(a_straggler_that_stays_on_one_host_names_it) {
    run_job(&profile, (job_story){8, 12, .seconds = one_host_is_slow});
    assert_contains(only_finding(TPI_IMBALANCE)->text, "but is nearly always on node1");
}

static double rank_0_writes(int rank, int step, int timer) {
    (void)step;
    return timer == OUTPUT ? (rank == 0) * 4 : timer == SOLVE;
}

TEST(time_after_the_last_step_counts_and_absent_ranks_count_as_nothing) {
    run_job(&profile, (job_story){4, 4, .seconds = rank_0_writes});
    assert_near(profile.timers[OUTPUT].imbalance, 4);
    assert_near(profile.efficiency.load_balance, 5.0 / 8);
    ck_assert(only_finding(TPI_IMBALANCE)->timer == OUTPUT);
}

static double rare_heavy_step(int rank, int step, int timer) {
    return timer == PUSH ? (rank == 2 && step % 50 == 3) * 50 : timer == SOLVE;
}

TEST(imbalance_that_the_sample_missed_is_found_in_the_totals) {
    run_job(&profile, (job_story){4, 100, rare_heavy_step, .kept_one_in = 10});
    assert_near(profile.timers[PUSH].imbalance, 4);
    const tpi_finding *finding = only_finding(TPI_IMBALANCE);
    ck_assert(finding->timer == PUSH && finding->rank == 2);
    assert_near(finding->seconds, 75);
}

static double rare_straggler_moves(int rank, int step, int timer) {
    return timer == PUSH ? (step % 250 == 3 && step / 250 == rank) * 50 : (timer == SOLVE) * 0.001;
}

TEST(waiting_in_steps_that_the_sample_missed_is_not_called_communication) {
    run_job(&profile, (job_story){4, 1000, rare_straggler_moves, .kept_one_in = 10});
    assert_near(profile.efficiency.parallel, 51.0 / 201);
    ck_assert(profile.efficiency.communication == 0 && profile.finding_count == 0);
}

static double tasks_differ(int rank, int step, int timer) {
    (void)step;
    return timer == (rank % 2 ? PUSH : SOLVE);
}

TEST(ranks_with_different_tasks_of_one_length_lose_nothing) {
    run_job(&profile, (job_story){4, 10, .seconds = tasks_differ});
    assert_near(profile.timers[PUSH].imbalance, 2);
    assert_near(profile.efficiency.parallel, 1);
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double large_task_and_small_straggler(int rank, int step, int timer) {
    return tasks_differ(rank, step, timer) * 4 + (timer == SOLVE && rank == 0) * 2;
}

TEST(the_blame_goes_by_the_slow_rank) {
    run_job(&profile, (job_story){4, 10, .seconds = large_task_and_small_straggler});
    ck_assert(only_finding(TPI_IMBALANCE)->timer == SOLVE);
    assert_near(profile.findings[0].seconds, 15);
}

static double two_causes(int rank, int step, int timer) {
    (void)step;
    return rank ? 0 : timer == PUSH ? 2 : timer == SOLVE;
}

TEST(a_second_large_cause_is_named_too) {
    run_job(&profile, (job_story){4, 10, .seconds = two_causes});
    assert_contains(only_finding(TPI_IMBALANCE)->text,
                    "most in step/push (4.0x), and much in step/solve (4.0x).");
}

static double slow_network(int rank, int step, int timer) {
    (void)rank, (void)step;
    return timer == WAITALL ? 2 : timer == SOLVE ? 3 : 0;
}

TEST(time_that_every_rank_spends_in_mpi_is_communication) {
    run_job(&profile, (job_story){4, 10, .seconds = slow_network});
    assert_near(profile.efficiency.load_balance, 1);
    assert_near(profile.efficiency.communication, 0.6);
    const tpi_finding *finding = only_finding(TPI_COMMUNICATION);
    ck_assert(finding->timer == WAITALL);
    assert_near(finding->seconds, 20);
}

static double both(int rank, int step, int timer) {
    return slow_network(rank, step, timer) + 4 * straggler_moves(rank, step, timer);
}

TEST(communication_is_not_blamed_on_the_call_that_waits_for_a_straggler) {
    run_job(&profile, (job_story){4, 8, .seconds = both});
    ck_assert_uint_eq(profile.finding_count, 2);
    ck_assert_str_eq(profile.findings[0].kind, TPI_IMBALANCE);
    assert_near(profile.findings[0].seconds, 24);
    ck_assert(profile.findings[1].timer == WAITALL);
    assert_near(profile.findings[1].seconds, 16);
}

static double phases_differ(int rank, int step, int timer) {
    (void)step;
    return rank ? (timer == WAITALL) * 2 + (timer == SOLVE) * 2 : (timer == PUSH) * 2;
}

TEST(ranks_that_wait_for_each_other_in_turn_within_a_step_are_out_of_balance) {
    run_job(&profile, (job_story){2, 10, .seconds = phases_differ});
    assert_near(profile.efficiency.load_balance, 1);
    assert_near(only_finding(TPI_IMBALANCE)->seconds, 20);
    assert_contains(profile.findings[0].text, "different parts of a step");
}

static double mild(int rank, int step, int timer) {
    return timer == WAITALL ? 0.15 : timer == SOLVE ? 1 + 0.1 * (step % 4 == rank) : 0;
}

static double brief(int rank, int step, int timer) {
    return straggler_moves(rank, step, timer) / 100;
}

TEST_REPEATED(a_loss_that_is_a_small_share_or_a_moment_is_no_finding, 2) {
    run_job(&profile, (job_story){4, 8, .seconds = _i ? mild : brief});
    ck_assert(profile.efficiency.parallel < 0.9);
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double kept_from_cpu(int rank, int step) {
    return step % 4 == rank;
}

static double even_but_kept(int rank, int step, int timer) {
    return timer == SOLVE ? 1 + kept_from_cpu(rank, step) : 0;
}

TEST(a_rank_that_waits_for_a_cpu_has_no_more_work) {
    run_job(&profile, (job_story){4, 8, .seconds = even_but_kept});
    only_finding(TPI_IMBALANCE);
    run_job(&profile, (job_story){4, 8, even_but_kept, .queued = kept_from_cpu});
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double kept_while_spinning(int rank, int step) {
    return step % 4 == rank ? 0 : 0.9;
}

TEST(a_true_straggler_is_found_while_the_others_wait_for_a_cpu) {
    run_job(&profile, (job_story){4, 8, straggler_moves, .queued = kept_while_spinning});
    ck_assert(only_finding(TPI_IMBALANCE)->timer == PUSH);
}

static double idle_rank_on_a_crowded_host(int rank, int step, int timer) {
    (void)step;
    return timer == WAITALL ? 2 : timer == SOLVE && rank == 0 ? 2 : 0;
}

static double mostly_kept(int rank, int step) {
    (void)rank, (void)step;
    return 3.8 - 0.4 * !rank;
}

TEST(so_is_one_that_is_itself_kept_for_longer_than_it_works) {
    run_job(&profile, (job_story){2, 8, idle_rank_on_a_crowded_host, .queued = mostly_kept});
    ck_assert(only_finding(TPI_IMBALANCE)->timer == SOLVE);
}

static double kept_in_mpi(int rank, int step) {
    (void)rank, (void)step;
    return 1.8;
}

TEST(waiting_for_a_cpu_inside_mpi_is_no_communication) {
    run_job(&profile, (job_story){4, 10, slow_network, .queued = kept_in_mpi});
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double kept_or_spinning(int rank, int step) {
    (void)rank, (void)step;
    return 8;
}

static double kept_while_idle(int rank, int step) {
    (void)step;
    return rank ? 8.8 : 7;
}

static double mostly_in_mpi(int rank, int step, int timer) {
    (void)rank, (void)step;
    return timer == WAITALL ? 9 : timer == SOLVE;
}

TEST(nor_is_spinning_while_the_peer_waits_for_one) {
    run_job(&profile, (job_story){2, 10, mostly_in_mpi, .queued = kept_or_spinning});
    ck_assert_uint_eq(profile.finding_count, 0);
}

static double idle_rank_in_a_stretched_run(int rank, int step, int timer) {
    (void)step;
    return timer == WAITALL ? 8 : timer == SOLVE && rank == 0;
}

TEST(an_idle_rank_is_found_however_far_queues_stretch_the_run) {
    run_job(&profile, (job_story){2, 10, idle_rank_in_a_stretched_run, .queued = kept_while_idle});
    ck_assert(only_finding(TPI_IMBALANCE)->timer == SOLVE);
}

static double even(int rank, int step, int timer) {
    (void)rank, (void)step;
    return timer == SOLVE;
}

TEST(ranks_that_were_saved_at_different_times_are_not_out_of_balance) {
    run_job(&profile, (job_story){4, 10, .seconds = even});
    profile.meta.seconds = profile.meta.work_seconds = profile.timers[SOLVE].inclusive =
        (tpi_spread){10, 12.5, 20, 3, true, 0};
    profile.meta.complete = profile.meta.analysed = false;
    ck_assert(tpi_conclude(&profile));
    assert_near(profile.timers[SOLVE].imbalance, 1);
    assert_near(profile.efficiency.parallel, 1);
    ck_assert_uint_eq(profile.finding_count, 0);
}

TEST(ranks_that_do_not_wait_at_each_step_lose_only_their_idle_time) {
    run_job(&profile, (job_story){4, 8, .seconds = straggler_moves});
    profile.meta.seconds = tpi_spread_of(2.1, 0);
    profile.meta.analysed = false;
    ck_assert(tpi_conclude(&profile));
    assert_near(profile.efficiency.load_balance, 2 / 2.1);
    ck_assert_uint_eq(profile.finding_count, 0);
}

TEST(uneven_threads_are_no_imbalance_over_ranks) {
    run_job(&profile, (job_story){4, 10, .seconds = even});
    profile.timers[SOLVE].threads = 8;
    profile.timers[SOLVE].inclusive = (tpi_spread){10, 20, 30, 0, true, 0};
    profile.meta.analysed = false;
    ck_assert(tpi_conclude(&profile));
    assert_near(profile.timers[SOLVE].imbalance, 1);
}

TEST(a_profile_of_totals_alone_gets_what_they_tell) {
    run_job(&profile, (job_story){8, 10, .seconds = rank_5_is_slow});
    profile.series = (tpi_series){0};
    profile.meta.work_seconds = (tpi_spread){0};
    profile.meta.analysed = false;
    ck_assert(tpi_conclude(&profile));
    assert_near(profile.timers[SOLVE].imbalance, 2.4);
    assert_near(profile.efficiency.parallel, 3.25 / 5);
    ck_assert(profile.efficiency.load_balance == 0 && profile.finding_count == 0);
}

TEST(concluding_again_replaces_what_was_derived_and_keeps_what_was_recorded) {
    run_job(&profile, (job_story){4, 8, .seconds = straggler_moves});
    tpi_finding findings[] = {{"was left open", TPI_NESTING, PUSH, .rank = -1},
                              profile.findings[0]};
    profile.findings = findings;
    profile.finding_count = 2;
    profile.meta.analysed = false;
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_eq(profile.finding_count, 2);
    ck_assert_str_eq(profile.findings[0].kind, TPI_IMBALANCE);
    ck_assert_str_eq(profile.findings[1].kind, TPI_NESTING);
}

TEST(a_depth_hides_no_finding_but_a_filter_does) {
    run_job(&profile, (job_story){4, 8, .seconds = straggler_moves});
    tpi_profile view;
    ck_assert(tpi_profile_select(&profile, NULL, 1, &view));
    ck_assert(view.finding_count == 1 && view.findings->timer == STEP);
    tpi_profile_release(&view);
    ck_assert(tpi_profile_select(&profile, "solve", 0, &view) && !view.finding_count);
    tpi_profile_release(&view);
}
