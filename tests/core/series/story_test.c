/* What the analysis makes of the series that a job's ranks record. */
#include "core/series/ranks.h"

#include "core/analysis/conclude.h"
#include "core/series/choice.h"

enum { RANKS = 4 };
static int steps, late_step = -1; /* in which a message is late for all */
static double (*extra_ms)(int rank, int step);

/* Step 0 is the time after the last. */
static void take_step(int rank, int step) {
    double longest = 0;
    for (int other = 0; other < RANKS; other++)
        longest = TPI_MAX(longest, extra_ms(other, step));
    TP_BEGIN("advance");
    spend("push", 1);
    spend("regrid", extra_ms(rank, step));
    spend("MPI_Allreduce", longest - extra_ms(rank, step) + (step == late_step) * 250);
    TP_END("advance");
}

static void program(int rank) {
    for (int step = 1; step <= steps; step++) {
        take_step(rank, step);
        tp_step();
    }
    take_step(rank, 0);
}

static const tpi_profile *job_of(int count, double (*extra)(int rank, int step)) {
    static tpi_operation call = {.name = "MPI_Allreduce"};
    static tpi_communicator world = {
        "world", "", "", "", .operations = &call, .operation_count = 1};
    steps = count;
    extra_ms = extra;
    tpi_profile *p = reloaded(run_job(RANKS, program));
    p->communicators = &world;
    p->communicator_count = 1;
    p->cpu_sets.count = 0;
    for (size_t i = 0; i < p->series.count; i++) { /* these came from the real machine */
        tpi_stretch *stretch = &p->series.stretches[i];
        stretch->queued_seconds = stretch->resident_bytes = (tpi_spread){0};
        stretch->slowest.queued_seconds = 0;
    }
    for (size_t i = 0; i < p->series.single_count; i++) {
        p->series.singles[i].queued_seconds = (tpi_spread){0};
        p->series.singles[i].queued_on_slow_rank = 0;
    }
    p->meta.analysed = false;
    ck_assert(tpi_conclude(p));
    return p;
}

static double rare_and_moving(int rank, int step) {
    return step % 1000 == 500 && rank == step / 1000 % RANKS ? 1000 : 0;
}

TEST(a_straggler_that_moves_among_steps_that_the_sample_missed_is_no_communication) {
    const tpi_profile *p = job_of(8000, rare_and_moving);
    ck_assert(!single_timer_at(p, "advance/regrid"));
    ck_assert_double_eq_tol(p->timers[row_at(p, "advance/regrid")].imbalance, 4, 1e-3);
    ck_assert_double_eq_tol(p->efficiency.load_balance, 10.0 / 16, 1e-3);
    ck_assert_double_eq_tol(p->efficiency.communication, 1, 1e-3);
    ck_assert_uint_eq(p->finding_count, 1);
    assert_contains(
        p->findings->text,
        "6.00 s lost to imbalance, most in advance/regrid (4.0x). The slow rank changes");
}

static int odd_step;
static double odd_ms;

static double rank_1_once(int rank, int step) {
    return rank == 1 && step == odd_step ? odd_ms : 0;
}

/* The first is sure to be in the sample, and the other not. */
static int step_with_ticket(bool lowest) {
    uint64_t best = 100;
    for (uint64_t step = 100; step < 400; step++)
        if ((tpi_step_ticket(step) < tpi_step_ticket(best)) == lowest)
            best = step;
    return (int)best;
}

TEST_REPEATED(one_stall_of_one_rank_counts_once_and_is_no_finding, 2) {
    odd_step = step_with_ticket(_i);
    odd_ms = 140;
    const tpi_profile *p = job_of(499, rank_1_once);
    ck_assert_double_eq_tol(p->efficiency.load_balance, 535.0 / 640, 1e-3);
    ck_assert_msg(!p->finding_count, "%s", p->findings->text);
}

TEST_REPEATED(a_slow_step_is_not_told_again_as_imbalance, 2) {
    odd_step = step_with_ticket(_i);
    odd_ms = 9000;
    const tpi_profile *p = job_of(499, rank_1_once);
    ck_assert_uint_eq(p->finding_count, 1);
    ck_assert_str_eq(p->findings->kind, TPI_SLOW_STEP);
    ck_assert_int_eq(p->findings->rank, 1);
}

static double even(int rank, int step) {
    (void)rank, (void)step;
    return 5;
}

TEST(one_stall_inside_mpi_is_no_finding) {
    late_step = 50;
    const tpi_profile *p = job_of(99, even);
    ck_assert(p->efficiency.communication < 0.75);
    ck_assert_msg(!p->finding_count, "%s", p->findings->text);
}

TEST_REPEATED(one_rank_may_be_alone_briefly_at_the_start_or_the_end, 2) {
    odd_step = _i;
    odd_ms = 200;
    ck_assert_uint_eq(job_of(499, rank_1_once)->finding_count, 0);
    odd_ms = 2000;
    const tpi_profile *p = job_of(499, rank_1_once);
    ck_assert(p->finding_count == 1 && p->findings->rank == 1);
    assert_contains(p->findings->text,
                    _i ? "Rank 1 (node1) keeps the others waiting once, at the start."
                       : "once, at the end.");
}

static double rare_and_even_amid_jitter(int rank, int step) {
    return step % 1000 == 500 ? 20000 : rank == step % RANKS ? 1 : 0;
}

TEST(the_jitter_of_short_steps_does_not_stand_for_long_ones) {
    const tpi_profile *p = job_of(8000, rare_and_even_amid_jitter);
    ck_assert_double_eq_tol(p->timers[row_at(p, "advance/regrid")].imbalance, 168.0 / 162, 2e-3);
    ck_assert_double_eq_tol(p->efficiency.load_balance, 170.0 / 176, 2e-3);
    ck_assert_msg(!p->finding_count, "%s", p->findings->text);
}
