/* The findings on steps that get slower, and on one that is slow. */
#include "core/analysis/analysis.h"
#include "core/analysis/conclude.h"
#include "core/analysis/jobs.h"
#include "support/test.h"

static tpi_profile profile;

static size_t findings_of(int steps, int width, double (*seconds)(int step)) {
    run_steps(&profile, steps, width, seconds);
    ck_assert(tpi_conclude(&profile));
    return profile.finding_count;
}

static double slows_evenly(int step) {
    return 0.179 + 0.13 * step / 1000;
}

TEST(steps_that_slow_down_name_the_timer_that_grows) {
    ck_assert_uint_eq(findings_of(1000, 8, slows_evenly), 1);
    const tpi_finding *finding = finding_of(&profile, TPI_SLOWDOWN);
    ck_assert(finding && finding->timer == SOLVE);
    ck_assert_double_eq_tol(finding->seconds, 61, 1);
    assert_contains(finding->text, "Steps slow from 184 ms to 306 ms");
    assert_contains(finding->text, "step/solve grows the most.");
}

TEST(one_rank_that_slows_down_is_not_taken_for_the_call_in_which_the_others_wait) {
    run_steps(&profile, 1000, 8, slows_evenly);
    tpi_track *wait = &profile.series.timers[1];
    wait->timer = ALLREDUCE;
    for (size_t i = 0; i < profile.series.count; i++)
        wait->values[i].max = 1.01 * profile.series.timers[2].values[i].max;
    profile.communicator_count = 1;
    ck_assert(tpi_conclude(&profile) && finding_of(&profile, TPI_SLOWDOWN)->timer == SOLVE);
}

static double triples_halfway(int step) {
    return step > 30 ? 0.029 : 0.009;
}

static double warms_up_then_slows(int step) {
    return step < 4 ? 0.5 : 0.002 * step;
}

static double shifts_for_good(int step) {
    return step > 30 ? 1.5 : 1;
}

TEST_REPEATED(a_slowdown_need_not_be_even, 3) {
    double (*stories[])(int) = {triples_halfway, warms_up_then_slows, shifts_for_good};
    ck_assert_uint_eq(findings_of(60, 1, stories[_i]), 1);
    ck_assert(finding_of(&profile, TPI_SLOWDOWN));
}

static double collapses_late(int step) {
    return step > 90 ? 0.149 : 0.009;
}

TEST_REPEATED(a_slowdown_in_the_last_tenth_is_found, 2) {
    ck_assert_uint_eq(findings_of(100, 1 + _i, collapses_late), 1);
    assert_contains(profile.findings->text,
                    "Steps slow from 10.0 ms to 150 ms, which costs 1.40 s. step/solve grows");
}

static double warms_up(int step) {
    return step <= 3 ? 2 : 0.01;
}

static double writes_plots(int step) {
    return step % 13 ? 0.001 : 2;
}

static double writes_two_plots(int step) {
    return step % 25 ? 0.001 : 2;
}

static double writes_at_the_end(int step) {
    return step == 60 ? 2 : 0.001;
}

static double takes_turns(int step) {
    return step % 2 ? 0.1 : 0.01;
}

static double stalls_once(int step) {
    return step == 50 ? 0.31 : 0.01;
}

static double machine_slows_for_a_moment(int step) {
    return step > 30 ? 0.016 : 0.01;
}

static double speeds_up(int step) {
    return 1.0 / step;
}

static double slows_but_is_brief(int step) {
    return 5e-5 * step;
}

TEST_REPEATED(healthy_steps_give_no_finding, 9) {
    double (*stories[])(int) = {warms_up,    writes_plots,       writes_two_plots,
                                takes_turns, stalls_once,        writes_at_the_end,
                                speeds_up,   slows_but_is_brief, machine_slows_for_a_moment};
    for (int width = 1; width <= 4; width *= 2)
        for (int steps = 60; steps <= (stories[_i] == takes_turns ? 70 : 60); steps++)
            ck_assert_msg(!findings_of(steps, width, stories[_i]), "%s", profile.findings[0].text);
}

static uint64_t seed;

static double noisy(int step) {
    uint64_t state = seed * 1000003 + (uint64_t)step;
    random_below(&state, 2);
    return 0.01 * (1 + (double)random_below(&state, 100) / 100) +
           (random_below(&state, 20) ? 0 : 0.05);
}

TEST(noisy_steps_give_no_finding) {
    for (seed = 1; seed <= 300; seed++) {
        ck_assert_msg(!findings_of(40 + (int)seed, seed % 2 ? 1 : 4, noisy), "seed %d: %s",
                      (int)seed, profile.findings[0].text);
        tpi_profile_release(&profile);
    }
}

TEST(steps_that_only_wait_longer_for_a_cpu_do_not_slow_down) {
    run_steps(&profile, 60, 1, triples_halfway);
    for (size_t i = 30; i < 60; i++)
        profile.series.stretches[i].queued_seconds = tpi_spread_of(0.02, 0);
    ck_assert(tpi_conclude(&profile) && !profile.finding_count);
}

static void cut_at_collectives(void) {
    for (size_t i = 0; i < profile.series.count; i++)
        profile.series.stretches[i].cut = TPI_CUT_AT_COLLECTIVES;
    ck_assert(tpi_conclude(&profile));
}

TEST(cuts_slow_down_only_if_they_do_so_steadily) {
    run_steps(&profile, 60, 1, triples_halfway);
    cut_at_collectives();
    ck_assert_uint_eq(profile.finding_count, 0);
    run_steps(&profile, 60, 1, warms_up_then_slows);
    cut_at_collectives();
    assert_contains(finding_of(&profile, TPI_SLOWDOWN)->text, "The time between collectives grows");
    ck_assert_uint_eq(tpi_analyse_steps(&profile).count, 0);
}

static double step_1400_is_slow(int step) {
    return step == 1400 ? 0.799 : step == 2 ? 1 : 0.001;
}

TEST(one_slow_step_keeps_its_number) {
    ck_assert_uint_eq(findings_of(3000, 32, step_1400_is_slow), 1);
    const tpi_finding *finding = finding_of(&profile, TPI_SLOW_STEP);
    ck_assert(finding && finding->step == 1400 && finding->timer == SOLVE);
    ck_assert_double_eq_tol(finding->seconds, 0.798, 1e-9);
    ck_assert_str_eq(finding->text, "Step 1400 took 800 ms, 400x the usual, most in step/solve.");
}

TEST(a_slow_step_that_was_kept_from_a_cpu_or_is_lost_in_a_long_run_is_no_finding) {
    run_steps(&profile, 3000, 32, step_1400_is_slow);
    profile.series.stretches[(1400 + 30) / 32].slowest.queued_seconds = 0.75;
    ck_assert(tpi_conclude(&profile) && !profile.finding_count);
    ck_assert_uint_eq(findings_of(30000, 256, step_1400_is_slow), 0);
}

TEST_REPEATED(a_plot_file_like_that_of_the_start_is_no_slow_step, 2) {
    run_steps(&profile, 3000, 32, step_1400_is_slow);
    profile.series.stretches[(1400 + 30) / 32].slowest.excess_seconds = 0.8;
    profile.timers[SOLVE] = (tpi_timer){"plot", STEP, 1, 1, 1, .inclusive = tpi_spread_of(0.8, 0)};
    profile.timers[OUTPUT] =
        (tpi_timer){"plot", TPI_NONE, 1, 1, 1, .inclusive = tpi_spread_of(_i ? 0.1 : 0.5, 0)};
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_eq(profile.finding_count, _i);
}

static double two_slow_steps(int step) {
    return step == 2000 ? 1 : step == 2200 ? 2 : 0.001;
}

TEST(two_slow_steps_that_fit_no_period_are_both_found) {
    ck_assert_uint_eq(findings_of(3000, 32, two_slow_steps), 2);
    ck_assert(profile.findings[0].step == 2200 && profile.findings[1].step == 2000);
}

TEST(the_bars_of_steps_leave_out_the_start_up) {
    run_steps(&profile, 97, 1, warms_up);
    tpi_step_figures steps = tpi_analyse_steps(&profile);
    ck_assert_uint_eq(steps.count, TPI_STEP_BARS);
    ck_assert_double_eq_tol(steps.seconds[0], 2.001, 1e-9);
    ck_assert_double_eq_tol(steps.shares[0], 100, 1e-9);
    ck_assert_double_eq_tol(steps.seconds[1], 0.011, 1e-9);
}
