/* Programs that mark no steps. */
#include "core/series/ranks.h"

#include "base/clock.h"
#include "base/process.h"
#include "core/series/recorder.h"
#include "core/timer/level.h"

static void collective(double milliseconds) {
    spend("MPI_Allreduce", milliseconds);
    tpi_series_cut(tpi_clock_now());
}

static void start_watched(void) {
    start_fake_run("");
    tpi_levels_start(20);
}

static const double call_lengths[] = {1, 7, 100};

TEST_REPEATED(a_loop_of_timers_is_cut_by_time_with_no_thread, TPI_COUNT(call_lengths)) {
    uint64_t threads = tpi_process_threads();
    start_watched();
    for (int i = 0; i < 1400 / call_lengths[_i]; i++)
        spend("first", call_lengths[_i]);
    for (int i = 0; i < 1400 / call_lengths[_i]; i++)
        spend("second", call_lengths[_i]);
    const tpi_profile *p = snapshot();
    uint64_t slices = p->series.stretches[p->series.count - 1].last_step;
    ck_assert(slices >= 278 && slices <= 280 && !p->meta.steps);
    assert_whole(p, slices, TPI_CUT_BY_TIME);
    for (size_t i = 0; i < p->series.count; i++) {
        const tpi_stretch *s = &p->series.stretches[i];
        double length = 10 * (double)(s->last_step - s->first_step + 1);
        assert_ms(s->seconds.max, length);
        if (s->last_step < 138 || s->first_step > 143)
            assert_about_ms(track_at(p, s->last_step < 138 ? "first" : "second")[i].max, length);
    }
    ck_assert_uint_eq(tpi_process_threads(), threads);
}

TEST(all_before_the_first_real_step_is_part_of_it) {
    start_rank(0, 2);
    tpi_levels_start(20);
    for (int i = 0; i < 10; i++)
        spend("read", 20);
    assert_whole(snapshot(), 20, TPI_CUT_BY_TIME);
    for (int i = 0; i < 300; i++)
        collective(1);
    assert_whole(snapshot(), 300, TPI_CUT_AT_COLLECTIVES);
    assert_ms(snapshot()->series.stretches[0].seconds.max, 201);
    ck_assert_uint_eq(snapshot()->meta.steps, 0);
    for (int i = 0; i < 2; i++) {
        collective(30);
        tp_step();
    }
    const tpi_profile *p = snapshot();
    assert_whole(p, 2, "");
    assert_ms(p->series.stretches[0].seconds.max, 530);
    assert_ms(track_at(p, "read")[0].max, 200);
    assert_ms(p->series.singles[0].work_seconds.max, 200);
}

/* Most of them take the way that has no lock. */
TEST(cuts_give_what_steps_would) {
    tpi_profile *runs[2];
    for (int by_cuts = 0; by_cuts < 2; by_cuts++) {
        uint64_t dice = 1;
        start_rank(0, 2);
        for (int step = 1; step <= 50000; step++) {
            spend("work", step == 33333 ? 5 : 0.001 * (double)(1 + random_below(&dice, 9)));
            by_cuts ? tpi_series_cut(tpi_clock_now()) : tp_step();
        }
        runs[by_cuts] = end_rank(true);
    }
    const tpi_series *steps = &runs[0]->series, *cuts = &runs[1]->series;
    assert_whole(runs[1], 50000, TPI_CUT_AT_COLLECTIVES);
    ck_assert(cuts->count == steps->count && cuts->single_count == 130);
    for (size_t i = 0; i < cuts->count; i++) {
        ck_assert_double_eq(cuts->stretches[i].seconds.max, steps->stretches[i].seconds.max);
        ck_assert_uint_eq(cuts->stretches[i].slowest.step, steps->stretches[i].slowest.step);
    }
    for (size_t i = 0; i < cuts->single_count; i++) {
        ck_assert_uint_eq(cuts->singles[i].step, steps->singles[i].step);
        ck_assert_double_eq(cuts->singles[i].seconds.max, steps->singles[i].seconds.max);
    }
    ck_assert_uint_eq(stretch_with(runs[1], 33333)->slowest.timer, row_at(runs[1], "work"));
}

static void cut_on_thread(int number) {
    (void)number;
    collective(1);
}

TEST(only_the_main_threads_collectives_cut) {
    start_rank(0, 2);
    collective(1);
    on_threads(1, cut_on_thread);
    assert_whole(snapshot(), 1, TPI_CUT_AT_COLLECTIVES);
}
