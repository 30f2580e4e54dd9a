/* What the analysis makes of the series that a job's ranks record. */
#include "core/series/ranks.h"

#include "core/analysis/conclude.h"

enum { RANKS = 4 };
static int steps;
static double (*extra_ms)(int rank, int step);

/* Step 0 is the time after the last. */
static void take_step(int rank, int step) {
    double longest = 0;
    for (int other = 0; other < RANKS; other++)
        longest = TPI_MAX(longest, extra_ms(other, step));
    TP_BEGIN("advance");
    spend("push", 1);
    spend("regrid", extra_ms(rank, step));
    spend("MPI_Allreduce", longest - extra_ms(rank, step));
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
