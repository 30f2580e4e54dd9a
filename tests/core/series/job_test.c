/* Single steps, and merging the series of several ranks. */
#include "core/series/ranks.h"

#include "base/clock.h"
#include "core/analysis/select.h"
#include "core/profile/merge.h"
#include "core/profile/save.h"
#include "core/series/recorder.h"

static int steps = 8;

static void step_with_straggler(int rank, int step) {
    TP_BEGIN("advance");
    spend("work", step % 4 == rank ? 40 : 0);
    spend("MPI_Allreduce", step % 4 == rank ? 1 : 41);
    TP_END("advance");
    tp_step();
}

static void moving_straggler(int rank) {
    for (int step = 1; step <= steps; step++)
        step_with_straggler(rank, step);
    spend(rank ? "MPI_Barrier" : "rank0_only", 1000);
}

TEST_REPEATED(single_steps_show_a_straggler_that_moves, 2) {
    steps = _i ? 5000 : 8;
    const tpi_profile *p = run_job(4, moving_straggler);
    const tpi_series *series = &p->series;
    assert_whole(p, (uint64_t)steps, "");
    ck_assert_uint_eq(series->single_count, _i ? 130 : 9);
    ck_assert_double_eq_tol(imbalance_at(p, "advance/work"), 4, 1e-5);
    ck_assert_double_eq_tol(imbalance_at(p, "advance"), 1, 1e-5);
    ck_assert_double_eq_tol(imbalance_at(p, "rank0_only"), 4, 1e-5);
    ck_assert(series->singles[0].step == 1 && !series->singles[series->single_count - 1].step);
    ck_assert_ptr_null(single_timer_at(p, "advance/work")->mpi_times);
    for (size_t i = 0; i + 1 < series->single_count; i++) {
        const tpi_single_step *step = &series->singles[i];
        assert_ms(step->seconds.avg, 41);
        assert_ms(step->work_seconds.avg, 10);
        ck_assert_int_eq(step->work_seconds.max_rank, step->step % 4);
        ck_assert_int_eq(step->host[4], '0' + step->step % 4);
        assert_about_ms(single_timer_at(p, "advance/work")->times[i].on_slow_rank, 40);
        assert_about_ms(single_timer_at(p, "advance")->mpi_times[i].on_slow_rank, 1);
        assert_about_ms(single_timer_at(p, "advance")->mpi_times[i].mean, 31);
    }
    assert_ms(p->meta.work_seconds.max, 10 * steps + 1000);
    assert_ms(p->meta.work_seconds.min, 10 * steps);
}

TEST(the_sample_is_spread_over_the_run_and_has_no_period) {
    start_rank(0, 2);
    for (int step = 0; step < 100000; step++)
        tp_step();
    const tpi_series *series = &snapshot()->series;
    for (uint64_t period = 2; period <= 200; period++) {
        int by_phase[200] = {0}, most = 0;
        for (size_t i = 1; i <= 128; i++) {
            int count = ++by_phase[series->singles[i].step % period];
            most = TPI_MAX(most, count);
        }
        ck_assert_int_lt(most, 8 + 170 / period);
    }
    for (size_t i = 16; i < 128; i += 16)
        ck_assert_double_eq_tol((double)series->singles[i].step, 1e5 * (double)i / 128, 12000);
}

static void short_steps(int rank) {
    for (int step = 1; step <= 3333; step++) {
        spend("work", rank ? 0.01 : 0.03);
        spend("MPI_Allreduce", rank ? 0.02 : 0);
        tp_step();
    }
    spend("work", 5);
}

TEST(steps_that_no_look_has_seen_are_no_part_of_step_0) {
    const tpi_profile *p = run_job(2, short_steps);
    const tpi_single_step *rest = &p->series.singles[129];
    assert_ms(rest->seconds.max, 5);
    assert_about_ms(rest->work_seconds.min, 5);
    assert_about_ms(single_timer_at(p, "work")->times[129].mean, 5);
}

static void callback_in_mpi(int rank) {
    (void)rank;
    TP_BEGIN("MPI_Reduce");
    spend("user_op", 30);
    pass_ms(20);
    TP_END("MPI_Reduce");
    tp_step();
}

TEST(what_is_timed_inside_an_mpi_call_is_work) {
    const tpi_profile *p = run_job(2, callback_in_mpi);
    assert_ms(p->series.singles[0].work_seconds.avg, 30);
    assert_ms(p->meta.work_seconds.avg, 30);
}

static void slow_on_rank_1(int rank) {
    for (int step = 1; step <= 200; step++) {
        spend("work", rank == 1 && step == 100 ? 920 : 20);
        spend("MPI_Allreduce", rank != 1 && step == 100 ? 905 : 1);
        tp_step();
    }
}

TEST(the_slowest_step_is_that_of_the_rank_that_worked) {
    const tpi_profile *p = run_job(3, slow_on_rank_1);
    const tpi_slow_step *slow = &stretch_with(p, 100)->slowest;
    ck_assert(slow->step == 100 && slow->rank == 1 && !slow->in_mpi);
    ck_assert_uint_eq(slow->timer, row_at(p, "work"));
}

/* "plot" takes as long on both ranks, but only on rank 0 is it among the largest. */
TEST(a_timer_that_one_rank_did_not_keep_is_not_0_there) {
    tpi_profile *ranks[2];
    char name[16];
    for (int rank = 0; rank < 2; rank++) {
        start_rank(rank, 2);
        for (int step = 1; step <= 10; step++) {
            for (int i = 0; i < 100; i++)
                spend(tpi_format(name, sizeof name, "part%d", i), rank);
            spend("plot", step == 5 ? 4 : 0);
            pass_ms(rank ? 0 : 100);
            tp_step();
        }
        ranks[rank] = end_rank(true);
    }
    ck_assert(!track_at(ranks[1], "plot") && !single_timer_at(ranks[1], "plot"));
    ranks[1]->series.timer_count = ranks[1]->series.single_timer_count = 1; /* to make room */
    const tpi_profile *p = merged(ranks, 2);
    ck_assert_double_eq_tol(imbalance_at(p, "plot"), 1, 1e-5);
    assert_ms(track_at(p, "plot")[4].min, 4);
    ck_assert_double_eq_tol(imbalance_at(p, "part0"), 2, 1e-5);
}

static tpi_profile *stopped_after(int rank, int count, bool complete) {
    start_rank(rank, 4);
    for (int step = 1; step <= count; step++)
        step_with_straggler(rank, step);
    spend("MPI_Barrier", 100 * rank);
    return end_rank(complete);
}

/* Their stretches are 4, 8, 4 and 1 steps wide. */
TEST(ranks_that_were_stopped_after_different_steps_merge_where_they_overlap) {
    tpi_profile *ranks[] = {stopped_after(0, 256, false), stopped_after(1, 259, false),
                            stopped_after(2, 255, false), stopped_after(3, 43, false)};
    const tpi_profile *p = merged(ranks, 4);
    assert_whole(p, 259, "");
    for (size_t i = 0; i < p->series.count; i++) {
        const tpi_stretch *s = &p->series.stretches[i];
        double width = (double)(s->last_step - s->first_step + 1);
        assert_ms(s->seconds.min, 41 * width);
        assert_ms(s->seconds.avg, 41 * width);
        assert_about_ms(track_at(p, "advance")[i].min, 41 * width);
    }
    ck_assert_uint_gt(p->series.single_count, 10);
    ck_assert_uint_ne(p->series.singles[p->series.single_count - 1].step, 0);
    ck_assert_double_eq_tol(imbalance_at(p, "advance/work"), 4, 1e-5);
}

/* Rank 1 marks every other step; or none, with or without collectives. */
TEST_REPEATED(ranks_that_do_not_step_together_have_no_single_steps, 3) {
    tpi_profile *ranks[2] = {stopped_after(0, 40, _i != 0)};
    start_rank(1, 4);
    for (int step = 1; step <= 20; step++) {
        spend("advance", 82);
        if (_i < 2)
            _i ? tpi_series_cut(tpi_clock_now()) : tp_step();
    }
    ranks[1] = end_rank(_i != 0);
    for (int order = 0; order < 2; order++) {
        const tpi_profile *p = merged((tpi_profile *[]){ranks[order], ranks[!order]}, 2);
        assert_whole(p, 40, "");
        ck_assert(!p->series.single_count && !p->series.single_timer_count);
        assert_ms(p->series.stretches[_i ? 1 : 30].seconds.avg, 41);
        assert_ms(track_at(p, "advance")[_i ? 1 : 30].avg, 41);
    }
}

static void no_steps(int rank) {
    spend("work", rank ? 100 : 300);
    spend("MPI_Recv", rank ? 200 : 0);
}

TEST(without_steps_the_whole_run_is_step_0) {
    const tpi_profile *p = run_job(2, no_steps);
    ck_assert(p->series.single_count == 1 && !p->series.singles[0].step);
    assert_ms(p->series.singles[0].work_seconds.avg, 200);
    ck_assert_double_eq_tol(imbalance_at(p, "work"), 1.5, 1e-5);
}

static void assert_alike(const tpi_profile *a, const tpi_profile *b) {
    ck_assert_uint_eq(a->series.count, b->series.count);
    ck_assert_uint_eq(a->series.single_count, b->series.single_count);
    for (size_t i = 0; i < a->series.count; i++) {
        const tpi_stretch *ours = &a->series.stretches[i], *theirs = &b->series.stretches[i];
        assert_ms(ours->seconds.avg, 1e3 * theirs->seconds.avg);
        ck_assert(ours->slowest.step == theirs->slowest.step &&
                  ours->slowest.rank == theirs->slowest.rank);
        if (ours->slowest.timer != TPI_NONE || theirs->slowest.timer != TPI_NONE)
            ck_assert_str_eq(a->timers[ours->slowest.timer].name,
                             b->timers[theirs->slowest.timer].name);
        assert_about_ms(track_at(a, "a/x")[i].avg, 1e3 * track_at(b, "a/x")[i].avg);
        assert_about_ms(track_at(a, "a/x")[i].max, 1e3 * track_at(b, "a/x")[i].max);
    }
    for (size_t i = 0; i < a->series.single_count; i++) {
        ck_assert_str_eq(a->series.singles[i].host, b->series.singles[i].host);
        const tpi_single_time *ours = &single_timer_at(a, "b")->mpi_times[i];
        const tpi_single_time *theirs = &single_timer_at(b, "b")->mpi_times[i];
        assert_about_ms(ours->mean, 1e3 * theirs->mean);
        assert_about_ms(ours->max, 1e3 * theirs->max);
        assert_about_ms(ours->on_slow_rank, 1e3 * theirs->on_slow_rank);
    }
}

/* Ranks come to their timers in different orders, so their rows differ. */
static tpi_profile *random_rank(int rank, uint64_t seed, int count) {
    static const char *const outer[] = {"a", "b"}, *const inner[] = {"x", "y", "MPI_Wait"};
    uint64_t dice = 100 * seed + (uint64_t)rank;
    start_rank(rank, 4);
    for (int step = 0; step < count; step++) {
        for (int call = 0; call < 3; call++) {
            const char *name = outer[random_below(&dice, 2)];
            tp_begin(name);
            spend(inner[random_below(&dice, 3)], 10 + (double)random_below(&dice, 4000) / 1000);
            tp_end(name);
        }
        tp_step();
    }
    return end_rank(false);
}

TEST_REPEATED(any_order_of_merging_gives_the_same_and_so_do_the_ranks_files, 6) {
    tpi_profile *r[4], *files[4];
    for (int rank = 0; rank < 4; rank++)
        files[rank] = reloaded(r[rank] = random_rank(rank, (uint64_t)_i, 300 + _i % 2 * rank));
    const tpi_profile *in_order = merged(r, 4);
    tpi_profile *halves[] = {merged((tpi_profile *[]){r[3], r[1]}, 2),
                             merged((tpi_profile *[]){r[2], r[0]}, 2)};
    assert_alike(in_order, merged(halves, 2));
    assert_alike(in_order, merged(files, 4));
    assert_alike(in_order, reloaded(in_order));
}

TEST(merging_many_ranks_takes_no_more_memory_than_merging_one) {
    tpi_profile *rank = random_rank(0, 1, 300), *job = merged((tpi_profile *[]){rank, rank}, 2);
    size_t before = job->pool.mapped + job->series_pool.mapped;
    for (int i = 0; i < 200; i++)
        ck_assert(tpi_profile_merge(job, rank));
    ck_assert_uint_le(job->pool.mapped + job->series_pool.mapped, before + 64 * KIB);
}

TEST(a_merge_that_runs_out_of_memory_leaves_a_series_that_is_safe_to_read) {
    tpi_profile *ranks[] = {random_rank(0, 1, 100), random_rank(1, 1, 140)};
    for (long nth = 1, left = 0; left <= 0; nth++) {
        tpi_profile *job = merged(ranks, 1);
        tpi_memory_fail_at(nth);
        bool done = tpi_profile_merge(job, ranks[1]);
        left = tpi_memory_fail_at(0);
        ck_assert(done == (left > 0));
        assert_whole(job, done ? 140 : job->series.count ? 100 : 0, "");
        tpi_profile_release(job);
    }
}

TEST(a_filtered_view_keeps_its_series_rows_right) {
    steps = 8;
    const tpi_profile *p = run_job(4, moving_straggler);
    tpi_profile view;
    ck_assert(tpi_profile_select(p, "allreduce", 0, &view));
    assert_whole(&view, 8, "");
    ck_assert(view.series.timer_count == 2 && view.series.single_timer_count == 2);
    assert_ms(track_at(&view, "advance/MPI_Allreduce")[3].max, 41);
    ck_assert_uint_eq(stretch_with(p, 1)->slowest.timer, row_at(p, "advance/work"));
    ck_assert_uint_eq(stretch_with(&view, 1)->slowest.timer, row_at(&view, "advance"));
    tpi_profile_release(&view);
    assert_ms(track_at(p, "advance/work")[3].max, 40);
}

/* Five chains of 200 timers, each of which calls MPI. */
static void deep_timers(int rank) {
    static char names[1000][48];
    uint64_t dice = (uint64_t)rank;
    for (int step = 0; step < 300000; step++) {
        for (int chain = 0; (step < 3 || step % 1000 == 0) && chain < 5; chain++) {
            for (int i = 200 * chain; i < 200 * chain + 100; i++)
                tp_begin(tpi_format(names[i], sizeof *names, "amrex::MLMG::function_%d()", i));
            for (int i = 200 * chain + 100; i-- > 200 * chain;) {
                spend("MPI_Waitall", 1e-6 * (double)random_below(&dice, 100000));
                tp_end(names[i]);
            }
        }
        tp_begin(names[0]);
        tp_begin(names[1]);
        spend("MPI_Waitall", 1e-6 * (double)random_below(&dice, 100000));
        tp_end(names[1]);
        tp_end(names[0]);
        tp_step();
    }
}

TEST(a_long_run_of_many_deep_timers_is_saved_in_well_under_a_megabyte) {
    const tpi_profile *p = run_job(3, deep_timers);
    tpi_text text = {0};
    ck_assert(p->timer_count == 1000 && tpi_profile_save(p, &text));
    assert_whole(p, 300000, "");
    ck_assert_uint_lt(text.length, 750 * KIB);
    tpi_text_release(&text);
}
