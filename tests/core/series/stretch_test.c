/* One rank's stretches and tracks. */
#include "base/clock.h"
#include "core/series/ranks.h"
#include "core/timer/budget.h"
#include "core/timer/sample.h"

#include <errno.h>
#include <fenv.h>

static void steps_of(int count, const char *timer, double milliseconds) {
    for (int i = 0; i < count; i++) {
        spend(timer, milliseconds);
        tp_step();
    }
}

static double width_of(const tpi_stretch *stretch) {
    return (double)(stretch->last_step - stretch->first_step + 1);
}

static const char *numbered(const char *stem, int number) {
    static char name[32];
    return tpi_format(name, sizeof name, "%s%d", stem, number);
}

static const int lengths[] = {1, 2, 33, 64, 65, 66, 129, 130, 1000, 4098};

TEST_REPEATED(every_step_is_in_one_stretch_with_its_timers, TPI_COUNT(lengths)) {
    start_fake_run("");
    spend("setup", 500);
    for (int step = 1; step <= lengths[_i]; step++) {
        TP_BEGIN("advance");
        spend("solve", 20 + step);
        pass_ms(1);
        TP_END("advance");
        tp_step();
    }
    spend("advance", 70); /* after the last step */
    const tpi_profile *p = snapshot();
    assert_whole(p, (uint64_t)lengths[_i], "");
    ck_assert_uint_eq(p->series.single_count, 0);
    for (size_t i = 0; i < p->series.count; i++) {
        const tpi_stretch *s = &p->series.stretches[i];
        double solve = width_of(s) * (20 + (double)(s->first_step + s->last_step) / 2);
        assert_ms(s->seconds.max, solve + width_of(s) + (i ? 0 : 500));
        assert_ms(track_at(p, "setup")[i].max, i ? 0 : 500);
        assert_ms(track_at(p, "advance")[i].max, solve + width_of(s));
        assert_ms(track_at(p, "advance/solve")[i].max, solve);
        ck_assert_uint_eq(s->slowest.step, s->last_step);
        ck_assert(s->resident_bytes.max > 0);
    }
}

/* The large timer beside it has gained more since the last look, but no more than usual. */
TEST(one_slow_step_among_300000_keeps_its_number_and_its_timer) {
    start_fake_run("");
    for (int step = 1; step <= 300000; step++) {
        TP_BEGIN("advance");
        TP_BEGIN("solve");
        spend("smooth", 0.018);
        TP_END("solve");
        TP_BEGIN("output");
        spend("write", step == 140001 ? 1.25 : 0.001);
        spend("close", 0.001);
        TP_END("output");
        TP_END("advance");
        tp_step();
    }
    const tpi_profile *p = snapshot();
    assert_whole(p, 300000, "");
    const tpi_slow_step *slow = &stretch_with(p, 140001)->slowest;
    ck_assert_uint_eq(slow->step, 140001);
    assert_ms(slow->seconds, 1.269);
    ck_assert_uint_eq(slow->timer, row_at(p, "advance/output/write"));
    assert_about_ms(slow->excess_seconds, 1.249);
    size_t last = p->series.count - 1;
    assert_about_ms(track_at(p, "advance/solve")[last].max,
                    0.018 * width_of(&p->series.stretches[last]));
}

TEST(an_excess_that_children_share_is_their_parents_and_an_untimed_one_is_nobodys) {
    start_fake_run("");
    for (int step = 1; step <= 40; step++) {
        TP_BEGIN("advance");
        for (int i = 0; i < 3; i++)
            spend(numbered("part", i), step == 20 ? 110 : 10);
        TP_END("advance");
        pass_ms(step == 21 ? 200 : 0);
        tp_step();
    }
    const tpi_profile *p = snapshot();
    ck_assert_uint_eq(stretch_with(p, 20)->slowest.timer, row_at(p, "advance"));
    assert_about_ms(stretch_with(p, 20)->slowest.excess_seconds, 300);
    ck_assert_uint_eq(stretch_with(p, 21)->slowest.timer, TPI_NONE);
}

/* With more timers than there are columns, and than there are members of the roster. */
TEST_REPEATED(a_timer_that_grows_large_late_gets_a_track, 2) {
    int timers = _i ? 6000 : 1000;
    start_fake_run("");
    for (int step = 1; step <= 64; step++) {
        for (int i = 0; i < timers; i++)
            spend(numbered("other", i), 0.1);
        TP_BEGIN("outer");
        spend("late", step > 60 ? 400 : 0.001);
        TP_END("outer");
        if (step == 62)
            spend("new", 3000);
        tp_step();
    }
    const tpi_profile *p = snapshot();
    assert_whole(p, 64, "");
    for (size_t i = 0; i < 64; i++) {
        ck_assert_double_eq_tol(track_at(p, "outer/late")[i].max, i >= 60 ? 0.4 : 0,
                                _i ? 0.01 : 2e-4);
        assert_ms(track_at(p, "new")[i].max, i == 61 ? 3000 : 0);
    }
    ck_assert_uint_eq(stretch_with(p, 62)->slowest.timer, row_at(p, "new"));
}

TEST(the_steps_timers_replace_those_of_a_long_start_up) {
    start_fake_run("");
    for (int i = 0; i < 300; i++)
        spend(numbered("setup", i), 1000);
    steps_of(20, "solve", 30);
    const tpi_profile *p = snapshot();
    for (size_t i = 1; i < 20; i++)
        assert_about_ms(track_at(p, "solve")[i].max, 30);
}

TEST(arenas_have_their_live_bytes_at_each_stretchs_end) {
    start_fake_run("");
    tp_arena *arena = NULL;
    for (int step = 1; step <= 100; step++) {
        arena = step == 1 || step == 50 ? tp_arena_create(arena ? "late" : "early") : arena;
        ck_assert(tp_arena_alloc(arena, 1000));
        steps_of(1, "solve", 20);
    }
    const tpi_series *series = &snapshot()->series;
    ck_assert_uint_eq(series->arena_count, 2);
    for (size_t a = 0; a < 2; a++)
        for (size_t i = 0; i < series->count; i++) {
            double last = (double)series->stretches[i].last_step;
            bool is_early = strcmp(series->arenas[a].name, "early") == 0;
            ck_assert_double_eq(series->arenas[a].values[i].max,
                                1000 * (is_early ? TPI_MIN(last, 49) : TPI_MAX(last - 49, 0)));
        }
}

TEST(of_many_arenas_the_largest_are_kept) {
    start_fake_run("");
    tp_arena *arenas[40];
    for (int i = 0; i < 40; i++)
        ck_assert(tp_arena_alloc(arenas[i] = tp_arena_create(numbered("arena", i)), 100));
    steps_of(3, "solve", 20);
    ck_assert(tp_arena_alloc(arenas[20], 5000));
    steps_of(1, "solve", 20);
    const tpi_series *series = &reloaded(snapshot())->series;
    ck_assert_uint_eq(series->arena_count, TPI_ARENA_TRACKS);
    const tpi_track *track = series->arenas;
    while (track < series->arenas + TPI_ARENA_TRACKS - 1 && strcmp(track->name, "arena20") != 0)
        track++;
    ck_assert(!track->values[2].measured);
    ck_assert_double_eq(track->values[3].max, 5100);
}

TEST(without_the_memory_profiler_there_are_no_bytes) {
    start_fake_run("tiny_profiler.memprof_enabled = false");
    ck_assert(tp_arena_alloc(tp_arena_create("fields"), 1000));
    steps_of(2, "solve", 20);
    const tpi_series *series = &snapshot()->series;
    ck_assert(series->count == 2 && !series->arena_count);
    ck_assert(!series->stretches[1].resident_bytes.measured);
}

TEST(the_step_timer_ends_steps) {
    start_fake_run("tiny_profiler.step_timer = advance");
    for (int step = 1; step <= 5; step++)
        spend("advance", step);
    const tpi_profile *p = snapshot();
    assert_whole(p, 5, "");
    assert_ms(track_at(p, "advance")[4].max, 5);
}

TEST(a_pause_leaves_out_its_time_and_its_steps) {
    start_fake_run("");
    steps_of(2, "solve", 30);
    spend("solve", 10);
    tp_pause();
    steps_of(5, "solve", 1000);
    assert_whole(snapshot(), 2, "");
    tp_resume();
    steps_of(2, "solve", 30);
    const tpi_profile *p = snapshot();
    assert_whole(p, p->meta.steps, "");
    assert_ms(p->series.stretches[2].seconds.max, 40);
    assert_ms(track_at(p, "solve")[2].max, 40);
}

TEST_REPEATED(a_reset_or_a_second_run_starts_again_from_step_1, 2) {
    start_fake_run("");
    steps_of(200, "solve", 30);
    if (_i) {
        tp_finalize();
        start_fake_run("");
    } else {
        tp_reset();
    }
    assert_whole(snapshot(), 0, "");
    steps_of(3, "solve", 50);
    const tpi_profile *p = snapshot();
    assert_whole(p, 3, "");
    for (size_t i = 0; i < 3; i++) {
        assert_ms(p->series.stretches[i].seconds.max, 50);
        assert_ms(track_at(p, "solve")[i].max, 50);
    }
}

TEST(an_estimated_timer_has_no_track_but_is_blamed_for_a_slow_step) {
    start_fake_run("");
    tpi_budget_start(0.01, 20, false);
    for (int step = 1; step <= 40; step++) {
        TP_BEGIN("loop");
        for (int i = 0; i < 10000; i++) {
            TP_BEGIN("kernel");
            tpi_clock_fake_advance(step == 30 && i == 999 ? 400000000 : 100);
            if (step > 20 && i % 1000 == 999)
                tpi_sample();
            TP_END("kernel");
        }
        TP_END("loop");
        tp_step();
    }
    const tpi_profile *p = snapshot();
    ck_assert(timer_at(p, "loop/kernel")->error_seconds > 0);
    ck_assert_ptr_null(track_at(p, "loop/kernel"));
    assert_ms(track_at(p, "loop")[39].max, 1);
    ck_assert_uint_eq(stretch_with(p, 30)->slowest.timer, row_at(p, "loop/kernel"));
}

TEST(an_adopted_timer_stays_in_the_one_that_enclosed_it) {
    start_fake_run("");
    TP_BEGIN("spawn");
    const tp_path *spawn = tp_current_path();
    spend("work", 30);
    TP_END("spawn");
    TP_BEGIN("wait");
    tp_adopt_begin(spawn);
    spend("work", 40);
    tp_adopt_end();
    TP_END("wait");
    tp_step();
    const tpi_profile *p = snapshot();
    assert_whole(p, 1, "");
    assert_ms(track_at(p, "wait")[0].max, 40);
    assert_ms(track_at(p, "spawn/work")[0].max, 30);
}

TEST(a_step_leaves_errno_and_the_floating_point_flags_alone) {
    start_rank(0, 2);
    ck_assert(tp_arena_alloc(tp_arena_create("fields"), 1000));
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    for (int64_t step = 0; step < 300; step++) {
        TP_BEGIN("solve");
        tpi_clock_fake_advance(7000001 + step * step);
        TP_END("solve");
        tp_step();
    }
    ck_assert(errno == EDOM && !fetestexcept(FE_ALL_EXCEPT));
}
