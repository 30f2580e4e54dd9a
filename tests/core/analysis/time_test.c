/* The figures of timers and communicators. */
#include "core/analysis/figures.h"

TEST(a_timer_has_its_spread_its_share_of_the_mean_run_and_its_time_per_call) {
    tpi_timer timers[] = {
        {"solve", TPI_NONE, 8, 4, 2, .metrics = {SPREAD(10, 20, 50, 1), SPREAD(1, 2, 8, 0)}}};
    start(2);
    SET(profile.timers, profile.timer_count, timers);
    profile.meta.untimed_seconds = (tpi_spread)SPREAD(1, 3, 5, 1);
    tpi_analysis *a = analysis(0);
    tpi_sheet sheet = tpi_analyse_timers(a, NULL);
    tpi_analyse_untimed(a, &sheet);
    assert_figure(sheet.lines[0], MIN, 10);
    assert_figure(sheet.lines[0], MEAN, 20);
    assert_figure(sheet.lines[0], IMBALANCE, 2.5);
    assert_figure(sheet.lines[0], RANK, 1);
    assert_figure(sheet.lines[0], SHARE, 20 / 0.9);
    assert_figure(sheet.lines[0], CALLS, 4);
    assert_figure(sheet.lines[0], EXCLUSIVE, 2);
    assert_figure(sheet.lines[0], PER_CALL, 10);
    assert_figure(sheet.lines[1], SHARE, 3 / 0.9);
    tpi_line uneven = tpi_analyse_imbalance(a).lines[0];
    assert_figure(uneven, LOST, 6);
    assert_figure(uneven, SHARE, 75);
    tpi_line by_name = tpi_analyse_timers(a, &(tpi_flat){timers, 1}).lines[0];
    assert_figure(by_name, PER_CALL, 5);
}

/* Beside a timer of 8 threads, and then of 8 ranks. */
TEST_REPEATED(other_adds_up_what_its_rows_would_have_shown, 2) {
    tpi_timer timers[] = {
        {"serial", TPI_NONE, 1, 1, 1, .metrics = {ONE(2), ONE(1)}},
        {"inside", 0, 50, 1, 1, .metrics = {ONE(1), ONE(1)}},
        {"serial too", TPI_NONE, 2, 1, 1, .metrics = {ONE(3), ONE(3)}},
        {"parallel", TPI_NONE, 8, 8, _i ? 8 : 1, .metrics = {SPREAD(0, 0.5, 1, 0), ONE(0.25)}}};
    double ranks = _i ? 8 : 1;
    start(_i ? 8 : 1);
    SET(profile.timers, profile.timer_count, timers);
    tpi_sheet sheet = tpi_analyse_timers(analysis(10), NULL);
    ck_assert(sheet.count == 1 && sheet.lines[0].folded == 4);
    assert_figure(sheet.lines[0], CALLS, _i ? 4 : 11);
    assert_figure(sheet.lines[0], MEAN, 5 / ranks + 0.5);
    assert_figure(sheet.lines[0], EXCLUSIVE, 4 / ranks + 0.25);
    assert_figure(sheet.lines[0], SHARE, (5 / ranks + 0.5) / 0.9);
}

TEST(a_hot_spot_of_one_thread_is_not_thinned_by_the_others) {
    tpi_timer timers[] = {{"copy", TPI_NONE, 1, 1, 1, .metrics = {ONE(20), ONE(20)}},
                          {"copy", 0, 1, 1, 1, .metrics = {ONE(20), ONE(20)}},
                          {"copy", 1, 8, 8, 1, .metrics = {ONE(1), ONE(1)}}};
    start(1);
    profile.meta.threads = 8;
    SET(profile.timers, profile.timer_count, timers);
    profile.flat = (tpi_flat){&(tpi_timer){"copy", .calls = 3, .metrics = {ONE(20), ONE(41)}}, 1};
    tpi_line spot = tpi_analyse_hot_spots(analysis(0)).lines[0];
    assert_figure(spot, CALLS, 10);
    assert_figure(spot, MEAN, 41);
    assert_figure(spot, SHARE, 41 / 0.9);
}

TEST(a_hot_spot_whose_paths_ran_at_once_has_no_more_than_one_threads_time) {
    tpi_timer timers[] = {{"step", TPI_NONE, 1, 1, 1, .metrics = {ONE(60), ONE(0)}},
                          {"push", 0, 1, 1, 1, .metrics = {ONE(60), ONE(60)}},
                          {"push", TPI_NONE, 3, 3, 1, .metrics = {ONE(20), ONE(20)}}};
    start(1);
    profile.meta.threads = 4;
    SET(profile.timers, profile.timer_count, timers);
    assert_figure(tpi_analyse_hot_spots(analysis(0)).lines[0], MEAN, 60);
}

TEST(the_run_has_the_cost_to_one_thread_the_step_time_and_the_tightest_limit) {
    static tpi_timer timers[] = {{"a", TPI_NONE, 800, .threads = 8},
                                 {"b", TPI_NONE, 300, .threads = 1}};
    static tpi_host hosts[] = {
        {"a", .limit_bytes = 9}, {"b", .limit_bytes = 4}, {"c", .limit_bytes = 0}};
    start(1);
    ck_assert_double_eq(tpi_analyse_run(&profile).per_step, TPI_ABSENT);
    SET(profile.timers, profile.timer_count, timers);
    SET(profile.hosts, profile.host_count, hosts);
    profile.meta.timer_cost = 0.125;
    profile.meta.steps = 50;
    tpi_run_figures run = tpi_analyse_run(&profile);
    ck_assert(run.cost == 50 && run.cost_share == 50 && run.per_step == 2 && run.least_limit == 4);
}

TEST(amrex_folds_the_smallest_while_their_sum_is_under_the_threshold) {
    tpi_timer rows[] = {{"a", .calls = 4, .metrics = {SPREAD(1, 2, 3, 0), SPREAD(1, 1, 2, 0)}},
                        {"b", .calls = 6, .metrics = {SPREAD(2, 3, 4, 0), SPREAD(0, 1, 1, 0)}},
                        {"c", .calls = 2, .metrics = {ONE(5), ONE(5)}}};
    tpi_sheet sheets[2];
    start(2);
    tpi_analyse_as_amrex(analysis(10), &(tpi_flat){rows, 3}, sheets);
    ck_assert_uint_eq(sheets[TPI_INCLUSIVE].count, 2);
    tpi_line other = sheets[TPI_INCLUSIVE].lines[1];
    assert_figure(other, CALLS, 5);
    assert_figure(other, MIN, 3);
    assert_figure(other, MEAN, 5);
    assert_figure(other, SHARE, 7);
    assert_figure(sheets[TPI_EXCLUSIVE].lines[1], MAX, 3);
    tpi_analyse_as_amrex(analysis(5), &(tpi_flat){rows, 3}, sheets);
    ck_assert_str_eq(sheets[TPI_INCLUSIVE].lines[2].name, "a");

    /* A log's own "Other" counts towards the sum. */
    profile.meta.from_log = true;
    rows[2].name = "Other";
    tpi_analyse_as_amrex(analysis(10), &(tpi_flat){rows, 3}, sheets);
    ck_assert_uint_eq(sheets[TPI_INCLUSIVE].count, 3);
}

TEST(a_communicator_has_the_mean_time_of_its_ranks_and_a_crowd_is_folded) {
    tpi_operation operations[] = {{"MPI_Send", 3, 30, SPREAD(1, 2, 3, 0), .ranks = 2},
                                  {"MPI_Barrier", 4, 5, SPREAD(4, 5, 6, 1), .ranks = 4}};
    tpi_communicator all[15];
    for (size_t i = 0; i < TPI_COUNT(all); i++)
        all[i] = (tpi_communicator){
            "id", "", "", .size = 4, .ranks = 4, .operations = operations, .operation_count = 2};
    start(4);
    SET(profile.communicators, profile.communicator_count, all);
    tpi_sheet sheet = tpi_analyse_communicators(analysis(1));
    ck_assert_uint_eq(sheet.count, 6 * 3 + 1);
    assert_figure(sheet.lines[0], CALLS, 2);
    assert_figure(sheet.lines[0], BYTES, 35);
    assert_figure(sheet.lines[0], MEAN, 6);
    ck_assert_str_eq(sheet.lines[1].name, "MPI_Barrier");
    assert_figure(sheet.lines[1], SHARE, 5 / 0.9);
    tpi_line other = sheet.lines[sheet.count - 1];
    ck_assert_uint_eq(other.folded, 9);
    assert_figure(other, CALLS, 16);
    assert_figure(other, BYTES, 315);
    assert_figure(other, MEAN, 54);
}

TEST(a_communicator_has_no_total_of_what_no_operation_measured) {
    tpi_operation operation = {"MPI_Send", .bytes = 8, .ranks = 1,
                               .lacks = TPI_BIT(tpi_operation, calls)};
    start(1);
    profile.communicators = &(tpi_communicator){"id", "", "", .operations = &operation, 1};
    profile.communicator_count = 1;
    tpi_line total = tpi_analyse_communicators(analysis(0)).lines[0];
    assert_figure(total, BYTES, 8);
    assert_absent(total, CALLS);
    assert_absent(total, MEAN);
}

TEST(small_and_unused_communicators_and_operations_get_no_row_unless_all_is_shown) {
    tpi_operation large[] = {{"MPI_Send", 4, 8, ONE(30), .ranks = 2},
                             {"MPI_Bcast", 4, 8, ONE(0.25), .ranks = 2},
                             {"MPI_Scan", 4, 8, ONE(0.25), .ranks = 2}};
    tpi_operation tiny = {"MPI_Barrier", 2, 0, ONE(0.001), .ranks = 2};
    tpi_communicator all[] = {{"world", "", "", .size = 2, .ranks = 2, .operations = large, 3},
                              {"tiny", "", "", .size = 2, .ranks = 2, .operations = &tiny, 1},
                              {"unused", "", "", .size = 2, .ranks = 2},
                              {"self", "", "", .size = 1, .ranks = 2}};
    start(2);
    SET(profile.communicators, profile.communicator_count, all);
    tpi_sheet sheet = tpi_analyse_communicators(analysis(1));
    ck_assert(sheet.count == 3 && sheet.lines[2].folded == 2);
    assert_figure(sheet.lines[2], MEAN, 0.5);
    ck_assert_uint_eq(tpi_analyse_communicators(analysis(0)).count, 4 + 2 + 1);
}

/* Eight of 5 s, and then of 10 s, in a run whose timers would only list them again. */
TEST_REPEATED(many_operations_are_folded_unless_they_are_large, 2) {
    tpi_operation operations[8];
    for (size_t i = 0; i < TPI_COUNT(operations); i++)
        operations[i] = (tpi_operation){"MPI_Send", 1, 1, ONE(_i ? 10 : 5), .ranks = 1};
    start(1);
    profile.communicators =
        &(tpi_communicator){"id", "", "", .ranks = 1, .operations = operations, 8};
    profile.communicator_count = 1;
    ck_assert_uint_eq(tpi_analyse_communicators(analysis(1)).count, _i ? 1 + 8 : 1 + 3 + 1);
}

/* Each of two ranks is the slow one in half of the steps, so their totals are alike. */
TEST(imbalance_goes_step_by_step_and_has_a_timer_that_one_rank_runs) {
    tpi_timer timers[] = {
        {"push", TPI_NONE, 2, 2, 2, .metrics = {ONE(20), ONE(20)}, .imbalance = 1.5},
        {"output", TPI_NONE, 1, 1, 1, .metrics = {ONE(30), ONE(30)}},
        {"even", TPI_NONE, 2, 2, 2, .metrics = {ONE(9), ONE(9)}}};
    start(2);
    SET(profile.timers, profile.timer_count, timers);
    tpi_sheet sheet = tpi_analyse_imbalance(analysis(1));
    ck_assert_uint_eq(sheet.count, 2);
    assert_figure(sheet.lines[0], LOST, 15);
    assert_figure(sheet.lines[1], LOST, 10);
    assert_figure(sheet.lines[1], IMBALANCE, 1.5);
}
