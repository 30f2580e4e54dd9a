/* Whom findings blame in a run with a device. Its kernels are launched in PUSH. SOLVE waits for
 * them, and so has their time in every step but the synchronized ones. */
#include "core/analysis/conclude.h"
#include "core/analysis/jobs.h"
#include "support/test.h"

static tpi_profile profile;
static int one_in;

static bool is_synchronized(uint64_t step) {
    return one_in && step && step % (uint64_t)one_in == 0;
}

static void conclude_with(tpi_synchronization synchronization, int steps) {
    profile.synchronization = synchronization;
    profile.meta.steps = (uint64_t)steps;
    profile.meta.analysed = false;
    for (tpi_single_step *step = profile.series.singles;
         step && step < profile.series.singles + profile.series.single_count; step++)
        step->synchronized = step->favoured = is_synchronized(step->step);
    ck_assert(tpi_conclude(&profile));
}

static double straggler_moves(int rank, int step, int timer) {
    return timer == (is_synchronized(step) ? PUSH : SOLVE) && step % 4 == rank ? 1 : 0;
}

TEST(imbalance_is_as_large_as_it_ran_and_is_blamed_on_the_launch) {
    one_in = 9;
    run_job(&profile, (job_story){4, 90, .seconds = straggler_moves});
    ck_assert_uint_eq(finding_of(&profile, TPI_IMBALANCE)->timer, SOLVE);
    conclude_with((tpi_synchronization){.has_device = true, .steps = 10}, 90);
    assert_contains(finding_of(&profile, TPI_IMBALANCE)->text,
                    "67.5 s lost to imbalance, most in step/push (4.0x). ");
}

static double slower_when_synchronized(int rank, int step, int timer) {
    return straggler_moves(rank, step, timer) + (timer == PUSH && is_synchronized(step) ? 5 : 0);
}

TEST(synchronized_steps_that_were_kept_in_preference_stand_for_no_others) {
    one_in = 50;
    run_job(&profile, (job_story){4, 1000, slower_when_synchronized, .kept_one_in = 25});
    conclude_with((tpi_synchronization){.has_device = true, .steps = 20}, 1000);
    ck_assert_double_eq_tol(finding_of(&profile, TPI_IMBALANCE)->seconds, 750, 1e-3);
}

static double uneven_and_talkative(int rank, int step, int timer) {
    return straggler_moves(rank, step, timer) + (timer == WAITALL ? 1 : 0);
}

TEST_REPEATED(no_timer_is_blamed_unless_something_was_synchronized, 2) {
    run_job(&profile, (job_story){4, 20, .seconds = uneven_and_talkative});
    conclude_with((tpi_synchronization){.has_device = true, .always = _i}, 20);
    ck_assert_uint_eq(finding_of(&profile, TPI_IMBALANCE)->timer, _i ? SOLVE : TPI_NONE);
    ck_assert_uint_eq(finding_of(&profile, TPI_COMMUNICATION)->timer, _i ? WAITALL : TPI_NONE);
    for (size_t i = 0; i < profile.finding_count; i++)
        ck_assert_int_eq(strstr(profile.findings[i].text, "step/") != NULL, _i);
}

static double one_stall(int step) {
    return step == 50 ? 10 : 0.1;
}

TEST(a_slow_step_was_not_synchronized_and_so_has_no_timer) {
    run_steps(&profile, 100, 2, one_stall);
    conclude_with((tpi_synchronization){.has_device = true, .steps = 2}, 100);
    const tpi_finding *finding = finding_of(&profile, TPI_SLOW_STEP);
    ck_assert(finding->step == 50 && finding->timer == TPI_NONE);
}

static double rises(int step) {
    return 0.1 + 0.01 * step;
}

TEST(time_that_went_to_synchronizing_is_no_slowdown) {
    run_steps(&profile, 100, 2, rises);
    conclude_with((tpi_synchronization){.has_device = true, .steps = 50}, 100);
    ck_assert_ptr_nonnull(finding_of(&profile, TPI_SLOWDOWN));
    for (size_t i = 1; i < profile.series.count; i++) {
        tpi_stretch *stretch = &profile.series.stretches[i];
        stretch->synchronizing_seconds = tpi_spread_of(stretch->seconds.max - 0.2, 0);
    }
    conclude_with(profile.synchronization, 100);
    ck_assert_ptr_null(finding_of(&profile, TPI_SLOWDOWN));
}
