/* Merging ranks. */
#include "base/compiler.h"
#include "core/profile/merge.h"
#include "core/profile/sample.h"
#include "support/test.h"

enum { RANKS = 8 };
static tpi_profile ranks[RANKS];

static void start_ranks(void) {
    for (int i = 0; i < RANKS; i++) {
        tpi_profile_init(&ranks[i]);
        ranks[i].meta.rank = i;
    }
}

/* The other is released, so that whatever was not copied is gone. */
static void merge(int into, int other) {
    ck_assert(tpi_profile_merge(&ranks[into], &ranks[other]));
    tpi_profile_release(&ranks[other]);
}

static void assert_spread(tpi_spread spread, double min, double avg, double max, int rank) {
    ck_assert_double_eq(spread.min, min);
    ck_assert_double_eq_tol(spread.avg, avg, 1e-12);
    ck_assert_double_eq(spread.max, max);
    ck_assert_int_eq(spread.max_rank, rank);
}

TEST(a_path_is_over_the_ranks_that_entered_it_and_a_flat_row_is_over_all) {
    start_ranks();
    add_timer(&ranks[0], TPI_NONE, "both", 1, 2, 2);
    add_timer(&ranks[1], TPI_NONE, tpi_pool_string(&ranks[1].pool, "only"), 5, 9, 9);
    add_timer(&ranks[1], TPI_NONE, "both", 3, 6, 6);
    for (int i = 0; i < 3; i++)
        flatten_all(&ranks[i]);
    merge(0, 1);
    merge(0, 2);
    const tpi_profile *all = &ranks[0];
    ck_assert(all->meta.ranks == 3 && all->meta.rank == -1 && all->timer_count == 2);
    ck_assert(all->timers[0].calls == 4 && all->timers[0].ranks == 2);
    assert_spread(all->timers[0].inclusive, 2, 4, 6, 1);
    ck_assert_str_eq(all->timers[1].name, "only");
    assert_spread(all->timers[1].inclusive, 9, 9, 9, 1);
    assert_spread(all->flat.rows[1].inclusive, 0, 3, 9, 1);
    ck_assert_uint_eq(all->flat.rows[0].max_calls, 3);
}

TEST(a_mean_is_weighted_by_threads_and_a_tie_goes_to_the_lowest_rank) {
    start_ranks();
    add_timer(&ranks[2], TPI_NONE, "work", 1, 8, 8);
    add_timer(&ranks[1], TPI_NONE, "work", 3, 0, 0);
    ranks[1].timers[0].threads = 3;
    ranks[1].timers[0].inclusive = (tpi_spread){1, 4, 8, 1, true, 0};
    merge(2, 1);
    assert_spread(ranks[2].timers[0].inclusive, 1, 5, 8, 1);
}

TEST(sites_follow_their_paths_whatever_the_order_of_rows) {
    start_ranks();
    tpi_site sites[2];
    tpi_arena_figures arenas[2];
    for (int i = 0; i < 2; i++) {
        add_timer(&ranks[i], TPI_NONE, i ? "b" : "a", 1, 1, 1);
        add_timer(&ranks[i], TPI_NONE, i ? "a" : "b", 1, 1, 1);
        sites[i] = (tpi_site){.timer = 0, .usage = {1, .peak_bytes = tpi_spread_of(100, i)}};
        arenas[i] = (tpi_arena_figures){"field", sites[i].usage, .sites = &sites[i], 1};
        ranks[i].arenas = &arenas[i];
        ranks[i].arena_count = 1;
    }
    merge(0, 1);
    const tpi_arena_figures *arena = ranks[0].arenas;
    ck_assert_uint_eq(arena->site_count, 2);
    ck_assert_str_eq(ranks[0].timers[arena->sites[1].timer].name, "b");
    assert_spread(arena->sites[0].usage.peak_bytes, 0, 50, 100, 0);
    assert_spread(arena->sites[1].usage.peak_bytes, 0, 50, 100, 1);
    assert_spread(arena->usage.peak_bytes, 100, 100, 100, 0);
}

TEST(a_communicator_keeps_its_latest_name_and_the_view_of_a_waiting_rank) {
    start_ranks();
    tpi_communicator records[3];
    tpi_recent_operation recent[3];
    for (int i = 0; i < 3; i++) {
        recent[i] = (tpi_recent_operation){.name = "MPI_Recv", .in_progress = i == 1};
        records[i] = (tpi_communicator){"1",
                                        "",
                                        i == 2 ? "new" : "old",
                                        "",
                                        .renames = i == 2,
                                        .ranks = 1,
                                        .freed = i != 1,
                                        .job_rank = i,
                                        .recent = &recent[i],
                                        .recent_count = 1};
        ranks[i].communicators = &records[i];
        ranks[i].communicator_count = 1;
    }
    merge(0, 1);
    merge(0, 2);
    const tpi_communicator *merged = ranks[0].communicators;
    ck_assert_str_eq(merged->name, "new");
    ck_assert(merged->job_rank == 1 && merged->ranks == 3 && !merged->freed);
}

TEST(the_rank_that_crashed_outranks_those_that_were_then_killed) {
    start_ranks();
    for (int i = 0; i < 3; i++)
        ranks[i].meta.ended_by = i == 1 ? "SIGSEGV" : "SIGTERM";
    merge(0, 1);
    merge(0, 2);
    assert_contains(report_text(&ranks[0]), "ended by SIGSEGV on rank 1.");
}

TEST(open_timers_are_bounded_without_losing_the_odd_one_out) {
    start_ranks();
    tpi_profile *all = &ranks[0];
    for (int rank = 0; rank < 100; rank++) {
        tpi_profile *one = rank ? &ranks[1] : all;
        one->meta.rank = rank;
        one->open = TPI_NEW(&one->pool, tpi_open_timer, one->open_count = 1);
        *one->open = (tpi_open_timer){
            rank, 0, add_timer(one, TPI_NONE, rank == 77 ? "stuck" : "wait", 1, 1, 1), 0};
        if (rank)
            merge(0, 1);
    }
    ck_assert_uint_eq(all->open_count, TPI_OPEN_PER_TIMER + 1);
    assert_contains(report_text(all), "  ranks 0-15 and 83 more: wait\n  rank 77: stuck\n");
}

/* Figures are irregular, so that no mean falls just on a rounding boundary. */
static const char *merged_report(int seed, bool as_tree) {
    for (int i = 0; i < RANKS; i++) {
        tpi_profile_release(&ranks[i]);
        random_rank(&ranks[i], i, seed, 1000000007);
    }
    for (int step = 1; as_tree && step < RANKS; step *= 2)
        for (int i = 0; i < RANKS; i += 2 * step)
            merge(i, i + step);
    for (int i = RANKS - 1; !as_tree && i > 0; i--)
        merge(i - 1, i);
    return report_text(&ranks[0]);
}

TEST_REPEATED(the_grouping_of_merges_does_not_change_the_report, 20) {
    const char *first = merged_report(_i, true);
    ck_assert(strcmp(first, merged_report(_i, false)) == 0);
}

TEST(running_out_of_memory_at_any_point_is_reported_and_leaves_a_readable_profile) {
    for (long nth = 1, left = 0; !left; nth++) {
        random_rank(&ranks[0], 0, 1, 100);
        random_rank(&ranks[1], 1, 1, 100);
        tpi_memory_fail_at(nth);
        bool done = tpi_profile_merge(&ranks[0], &ranks[1]);
        left = tpi_memory_fail_at(0);
        ck_assert_int_eq(done, left != 0);
        tpi_profile_release(&ranks[1]);
        assert_contains(saved_text(&ranks[0]), "\"communicators\"");
        tpi_profile_release(&ranks[0]);
    }
}

TEST_REPEATED(each_count_adds_up_or_keeps_its_extreme, 2) {
    tpi_arena_figures arenas[2];
    tpi_operation operations[2];
    tpi_communicator records[2];
    tpi_host hosts[2];
    tpi_param params[2];
    start_ranks();
    for (uint64_t i = 0, n = 2; i < 2; i++, n = 3) {
        tpi_profile *p = &ranks[i];
        p->meta.threads = p->meta.steps = p->meta.cpus = p->meta.job_ranks = n;
        p->meta.start_time = 10 - (int64_t)n;
        p->meta.timer_cost = (double)n;
        p->meta.complete = i == 0;
        p->meta.job_id = i ? "7" : "";
        add_timer(p, TPI_NONE, "t", n, 1, 1);
        flatten_all(p);
        arenas[i] = (tpi_arena_figures){"a", {n, .frees = n}, .failed = n, n, n, .external = i};
        operations[i] =
            (tpi_operation){"o", n, n, tpi_spread_of(5.0 * (double)n, (int)i), .ranks = n};
        records[i] =
            (tpi_communicator){"c", "", "", "", .size = n, n, n, .operations = &operations[i], 1};
        hosts[i] = (tpi_host){"h", n, n, n, .limit_bytes = n};
        params[i] = (tpi_param){"k", .origin = "", .used = i};
        p->arenas = &arenas[i], p->communicators = &records[i], p->hosts = &hosts[i],
        p->params = &params[i];
        p->arena_count = p->communicator_count = p->host_count = p->param_count = 1;
    }
    merge(_i, !_i);
    const tpi_profile *p = &ranks[_i];
    const uint64_t sums[] = {p->meta.threads,
                             p->timers->calls,
                             p->flat.rows->calls,
                             p->arenas->usage.allocs,
                             p->arenas->usage.frees,
                             p->arenas->failed,
                             p->arenas->bad_frees,
                             p->communicators->operations->calls,
                             p->communicators->operations->bytes,
                             p->communicators->operations->ranks,
                             p->communicators->ranks,
                             p->communicators->folded,
                             p->hosts->ranks,
                             p->hosts->resident_bytes,
                             p->hosts->peak_resident_bytes};
    const uint64_t most[] = {p->meta.steps,    p->meta.cpus,           p->meta.job_ranks,
                             p->arenas->limit, p->communicators->size, p->hosts->limit_bytes};
    for (size_t i = 0; i < TPI_COUNT(sums); i++)
        ck_assert_msg(sums[i] == 5, "sum %zu", i);
    for (size_t i = 0; i < TPI_COUNT(most); i++)
        ck_assert_msg(most[i] == 3, "maximum %zu", i);
    ck_assert(p->timers->threads == 2 && p->meta.start_time == 7 && p->meta.timer_cost == 3);
    ck_assert(!p->meta.complete && p->arenas->external && p->params->used);
    ck_assert_str_eq(p->meta.job_id, "7");
    assert_spread(p->communicators->operations->seconds, 10, 13, 15, 1);
}

TEST_REPEATED(a_rank_that_did_not_measure_a_figure_does_not_count_as_zero, 3) {
    start_ranks();
    ranks[(_i + 1) % 3].meta.resident_bytes = tpi_spread_of(100, 7);
    ranks[(_i + 2) % 3].meta.resident_bytes = tpi_spread_of(400, 8);
    merge(0, 1);
    merge(0, 2);
    assert_spread(ranks[0].meta.resident_bytes, 100, 250, 400, 8);
}

TEST(one_name_under_two_parents_stays_two_timers) {
    start_ranks();
    for (int i = 0; i < 2; i++) {
        add_timer(&ranks[i], TPI_NONE, "a", 1, 1, 1);
        add_timer(&ranks[i], TPI_NONE, "b", 1, 1, 1);
        add_timer(&ranks[i], i, "x", 1, 1, 1);
    }
    merge(0, 1);
    ck_assert(ranks[0].timer_count == 4 && ranks[0].timers[3].parent == 1);
}

TEST(halves_that_were_merged_before_keep_their_counts) {
    tpi_open_timer open[2][TPI_OPEN_PER_TIMER];
    tpi_communicator records[2];
    start_ranks();
    for (int i = 0; i < 2; i++) {
        tpi_profile *p = &ranks[i];
        p->meta.rank = -1;
        p->meta.ranks = p->meta.job_ranks = 50;
        p->meta.ended_by = "SIGSEGV";
        p->meta.ended_ranks = 2 + i;
        size_t timer = add_timer(p, TPI_NONE, "wait", 1, 1, 1);
        for (int j = 0; j < TPI_OPEN_PER_TIMER; j++)
            open[i][j] =
                (tpi_open_timer){50 * i + j, 0, timer, j == TPI_OPEN_PER_TIMER - 1 ? 34 : 0};
        records[i] = (tpi_communicator){"c", "", "", "", .job_rank = 50 * !i};
        p->open = open[i], p->open_count = TPI_OPEN_PER_TIMER;
        p->communicators = &records[i], p->communicator_count = 1;
    }
    merge(0, 1);
    ck_assert(ranks[0].meta.ended_ranks == 5 && ranks[0].meta.job_ranks == 100);
    ck_assert_uint_eq(ranks[0].open[TPI_OPEN_PER_TIMER - 1].others, 100 - TPI_OPEN_PER_TIMER);
    ck_assert_int_eq(ranks[0].communicators->job_rank, 0);
}

TEST(a_finding_of_several_ranks_is_kept_once_with_its_path_and_the_lowest) {
    tpi_finding findings[3];
    start_ranks();
    add_timer(&ranks[2], TPI_NONE, "first", 1, 1, 1);
    for (int i = 0; i < 3; i++) {
        findings[i] = (tpi_finding){i ? "same" : "other", "nesting",
                                    add_timer(&ranks[i], TPI_NONE, "t", 1, 1, 1), .rank = i};
        ranks[i].findings = &findings[i];
        ranks[i].finding_count = 1;
    }
    merge(2, 1);
    merge(2, 0);
    assert_contains(
        saved_text(&ranks[2]),
        "\"findings\":[\n {\"path\":[\"t\"],\"kind\":\"nesting\",\"text\":\"same\",\"rank\":1},\n"
        " {\"path\":[\"t\"],\"kind\":\"nesting\",\"text\":\"other\",\"rank\":0}]");
}
