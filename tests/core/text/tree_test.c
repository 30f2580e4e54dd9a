/* The tree report. */
#include "command/load/load.h"
#include "core/text/report.h"
#include "core/text/width.h"
#include "support/test.h"

#include <limits.h>

#define ONE(value)                                                                                 \
    { value, value, value, 0, true, 0 }
#define TIMER(name, parent, calls, inclusive, exclusive)                                           \
    {                                                                                              \
        name, parent, calls, 1, 1, .metrics = { ONE(inclusive), ONE(exclusive) }                   \
    }

static tpi_profile profile;
static tpi_timer timers[] = {
    TIMER("main", TPI_NONE, 1, 9.0, 0.94),    TIMER("output", 0, 4, 2.0, 2.0),
    TIMER("solve", 0, 100, 6.0, 6.0),         TIMER("small", 0, 1, 0.04, 0.04),
    TIMER("smaller", 0, 1000000, 0.02, 0.02),
};

static void start(void) {
    tpi_profile_init(&profile);
    profile.meta.complete = true;
    profile.meta.threads = 1;
    profile.meta.seconds = tpi_spread_of(10, 0);
    profile.meta.untimed_seconds = tpi_spread_of(1, 0);
    profile.timers = timers;
    profile.timer_count = TPI_COUNT(timers);
}

static void start_from_fixture(void) {
    char path[PATH_MAX];
    FILE *file =
        fopen(tpi_format(path, sizeof path, "%s/tests/fixtures/profile-v1.json", test_root()), "r");
    ck_assert_int_eq(tpi_profile_load(file, path, &profile), TP_OK);
    fclose(file);
}

/* Also checks the width of every line. */
static const char *report(tpi_report_options options) {
    static tpi_text text;
    tpi_text_cut(&text, 0);
    options.tree = true;
    ck_assert(tpi_report_text(&profile, &options, &text));
    for (char *line = text.data, *end; !options.colour && (end = strchr(line, '\n'));
         line = end + 1) {
        *end = '\0';
        ck_assert_msg(tpi_text_width(line) <= TPI_REPORT_COLUMNS, "too wide: %s", line);
        *end = '\n';
    }
    return text.data;
}

#define REPORT(...) report((tpi_report_options){__VA_ARGS__})

/* With every run of blanks as one, so that a test need not know the columns' widths. */
static const char *squeezed(const char *text) {
    static tpi_text words;
    tpi_text_cut(&words, 0);
    for (; *text; text++)
        tpi_put_bytes(&words, text, text[0] != ' ' || text[1] != ' ');
    return words.data;
}

TEST(one_thread_gets_no_column_that_says_nothing_and_no_memory_part) {
    start();
    ck_assert_str_eq(
        REPORT(.threshold = 1),
        "TinyProfiler total time across processes [min...avg...max]: 10 ... 10 ... 10\n\n"
        "Timers                 calls  inclusive  exclusive  % run\n"
        "main                       1    9.00 s      940 ms   90.0  █████████\n"
        "├─ solve                 100    6.00 s     6.00 s    60.0  ██████\n"
        "├─ output                  4    2.00 s     2.00 s    20.0  ██\n"
        "└─ Other (2 timers)  1000001    60.0 ms    60.0 ms    0.6\n"
        "(untimed)                       1.00 s     1.00 s    10.0  █\n\n"
        "Hot spots         calls  exclusive  % run\n"
        "solve               100    6.00 s    60.0  ██████\n"
        "output                4    2.00 s    20.0  ██\n"
        "main                  1     940 ms    9.4  █\n\n");
}

TEST(a_timer_that_is_slow_on_one_rank_is_not_folded) {
    start();
    profile.meta.ranks = profile.meta.threads = 1000;
    timers[3] = (tpi_timer){
        "small", 0,    1000,
        1000,    1000, .metrics = {{0, 0.005, 5, 731, true, 0}, {0, 0.005, 5, 731, true, 0}}};
    assert_contains(squeezed(REPORT(.threshold = 1)),
                    "├─ small 1 1000 5.00 ms 5.00 s 1000 731 5.00 ms 0.1");
}

TEST(a_small_timer_stays_if_it_leads_to_a_large_one_or_folding_saves_no_row) {
    start();
    timers[2].parent = 1;
    timers[1].inclusive = tpi_spread_of(0.001, 0);
    assert_contains(squeezed(REPORT(.threshold = 0.3)),
                    "└─ output 4 1.00 ms 2.00 s 0.0\n └─ solve 100");
    assert_contains(REPORT(.threshold = 0.3), "smaller");
    assert_contains(REPORT(.threshold = 95), "\nOther (5 timers)");
}

TEST(no_time_is_negative_and_no_share_is_above_100) {
    start();
    timers[0] = (tpi_timer)TIMER("main", TPI_NONE, 1, 10.5, -0.001);
    assert_contains(squeezed(REPORT(0)), "\nmain 1 10.5 s 0 s 100.0 ██████████\n");
}

TEST(the_profiler_estimates_its_cost_and_marks_only_the_timers_that_it_distorts) {
    start();
    profile.meta.timer_cost = 1e-8;
    assert_contains(REPORT(0), "smaller * ");
    assert_lacks(REPORT(0), "solve *");
    assert_contains(REPORT(0), "about 10.0 ms, 0.10 % of the run (10.0 ns a call)");
    profile.meta.profiler_seconds = 0.3;
    assert_contains(REPORT(0), "own cost: about 300 ms, 3.0 % of the run.\n");
}

TEST(hot_spots_add_up_a_name_over_its_paths) {
    start();
    timers[4] = (tpi_timer)TIMER("output", 2, 6, 5.0, 5.0);
    assert_contains(squeezed(REPORT(0)), "% run\noutput 10 7.00 s 70.0");
}

TEST(a_hot_spot_takes_its_maximum_over_ranks_from_the_flat_table) {
    start();
    tpi_timer paths[] = {
        {"a", TPI_NONE, 2, 2, 2, .metrics = {{1, 2, 3, 0, true, 0}, {1, 2, 3, 0, true, 0}}},
        {"a", 0, 2, 2, 2, .metrics = {{1, 2.5, 4, 1, true, 0}, {1, 2.5, 4, 1, true, 0}}}};
    profile.meta.ranks = 2;
    profile.timers = paths;
    profile.timer_count = 2;
    profile.flat =
        (tpi_flat){&(tpi_timer){"a", .calls = 4,
                                .metrics = {{4, 4.5, 5, 1, true, 0}, {4, 4.5, 5, 1, true, 0}}},
                   1};
    assert_contains(squeezed(REPORT(0)), "% run\na 2 4.50 s 5.00 s 1 45.0");
}

TEST(options_sort_filter_and_limit_the_depth) {
    start();
    assert_contains(squeezed(REPORT(.sort = TPI_SORT_CALLS)),
                    "\n├─ smaller 1000000 20.0 ms 20.0 ms 0.2\n├─ solve");
    assert_contains(REPORT(.sort = TPI_SORT_NAME), "█\n├─ output");
    assert_contains(REPORT(.filter = "SMALL", .threshold = 1), "└─ smaller");
    assert_lacks(REPORT(.filter = "small"), "solve");
    assert_lacks(REPORT(.depth = 1), "solve");
    assert_contains(REPORT(.filter = "none"), "No timer's name holds \"none\".");
}

TEST(a_depth_does_not_change_a_hot_spots_figures) {
    start();
    timers[2].name = "main";
    assert_contains(squeezed(REPORT(.depth = 1)), "% run\nmain 101 6.94 s 69.4");
}

TEST(a_long_name_is_shortened_unless_all_is_shown_and_then_has_its_figures_below) {
    start();
    timers[2].name = "ablastr::utils::communication::FillBoundary::pack_send_buffer_cpu<double>()";
    assert_contains(squeezed(REPORT(.threshold = 1)),
                    "├─ ablastr::uti…::FillBoundary::pack_send_buffer_cpu<double>() 100 6.00 s ");
    assert_contains(
        REPORT(0),
        "├─ ablastr::utils::communication::FillBoundary::pack_send_buffer_cpu<double>()\n"
        "│                     100    6.00 s     6.00 s    60.0  ██████\n"
        "├─ output               4    2.00 s ");
}

TEST(wide_and_hostile_names_keep_the_columns) {
    start();
    timers[1].name = "出力";
    timers[2].name = "\033[2J\n";
    assert_contains(REPORT(.threshold = 1), "├─ \\x1b[2J\\x0a           100    6.00 s ");
    assert_contains(REPORT(.threshold = 1), "├─ 出力                    4    2.00 s ");
}

TEST(the_largest_figures_and_names_everywhere_fit_the_width) {
    static char name[3001];
    const tpi_spread huge = {1e20, 1e25, 1e30, INT_MAX, true, 0};
    for (size_t i = 0; i < 3000; i++)
        name[i] = "世"[i % 3];
    start_from_fixture();
    profile.meta.seconds = huge;
    profile.meta.ended_by = profile.hosts->name = profile.arenas->name = profile.labels->value =
        name;
    profile.communicators->name = profile.communicators->recent->name = name;
    for (size_t i = 0; i < profile.timer_count; i++)
        profile.timers[i] =
            (tpi_timer){name, i - 1, UINT64_MAX, UINT64_MAX, 1, .metrics = {huge, huge}};
    profile.arenas->sites->usage = (tpi_usage){UINT64_MAX, INT64_MAX, huge, huge, huge, 0};
    assert_contains(REPORT(0), "[14] 世");
}

TEST(colour_is_only_there_when_asked_for) {
    start_from_fixture();
    assert_lacks(REPORT(0), "\033");
    assert_contains(REPORT(.colour = true), "\033[1mTimers");
}

TEST(the_tree_has_nothing_that_the_scripts_for_amrex_look_for) {
    start_from_fixture();
    const char *tree = strchr(REPORT(0), '\n');
    static const char *const marks[] = {"TinyProfiler", "---",    "\nName",
                                        "NCalls",       "Usage:", "REGION"};
    for (size_t i = 0; i < TPI_COUNT(marks); i++)
        assert_lacks(tree, marks[i]);
}

TEST(a_job_that_died_says_why_and_where_each_thread_was) {
    start_from_fixture();
    assert_contains(REPORT(0), "Incomplete: the run was ended by SIGSEGV on rank 2.\nOpen timers:\n"
                               "  ranks 0-1, 3: main > step > solve > MPI_Allreduce\n"
                               "  rank 2 threads 0-2 and 1 more: main > step > solve > smooth\n");
}

TEST(the_status_has_the_open_timers_and_the_latest_operations_but_no_header) {
    tpi_text text = {0};
    start_from_fixture();
    ck_assert(tpi_report_status(&profile, &text));
    assert_contains(text.data, "main > step > solve > smooth\n");
    assert_contains(squeezed(text.data), "└─ MPI_Allreduce (in progress) 2.10 s 200 ms 8 B\n");
    assert_lacks(text.data, "TinyProfiler");
}

TEST(an_operation_in_progress_whose_bytes_are_not_known_shows_none) {
    tpi_text text = {0};
    start_from_fixture();
    for (size_t i = 0; i < profile.communicator_count; i++)
        for (size_t j = 0; j < profile.communicators[i].recent_count; j++)
            profile.communicators[i].recent[j].bytes = 0;
    ck_assert(tpi_report_status(&profile, &text));
    assert_contains(squeezed(text.data), "└─ MPI_Allreduce (in progress) 2.10 s 200 ms\n");
}

TEST(memory_is_shown_by_site_arena_rank_and_host_and_so_are_communicators) {
    static const char *const rows[] = {
        "└─ make_grids 8 4 64.0 MiB 64.0 MiB 60.0 MiB 8.00 MiB 4\n",
        "\nfield 8.00 MiB 98.0 MiB 128 MiB 100.0 1 1\n",
        "\nfield peak 80.0 MiB 104 MiB 128 MiB 1.23 3\n",
        "\nOutside arenas 22.0 MiB",
        "\nnode1 2 240 MiB 372 MiB 4.00 GiB\n",
        "\nhalo (4 ranks, freed) 2000 200 MiB 50.8 ms 2.0\n",
        "├─ MPI_Allreduce 800 25.0 KiB 54.6 ms 221 ms 351 ms 1.59 3 8.8\n"};
    start_from_fixture();
    for (size_t i = 0; i < TPI_COUNT(rows); i++)
        assert_contains(squeezed(REPORT(0)), rows[i]);
}

TEST(a_crowd_of_small_sites_is_folded_without_adding_their_peaks) {
    tpi_timer many[12];
    tpi_site sites[12];
    start();
    for (size_t i = 0; i < 12; i++) {
        many[i] = (tpi_timer)TIMER("t", TPI_NONE, 1, 1.0, 1.0);
        sites[i] = (tpi_site){i, {2, 1, ONE(10), ONE(20), ONE(5), 0}, .at_peak_bytes = ONE(0)};
    }
    profile.timers = many;
    profile.timer_count = 12;
    profile.arenas = &(tpi_arena_figures){
        "field", {24, 12, ONE(120), ONE(9000), ONE(60), 0}, .sites = sites, 12};
    profile.arena_count = 1;
    assert_contains(squeezed(REPORT(.threshold = 1)), "└─ Other (12 timers) 24 12 60 B 120 B 12\n");
    profile.arenas->site_count = 3;
    assert_lacks(REPORT(.threshold = 1), "Other");
}

/* Two names, or four that differ in two far places. Wide characters put those inside one. */
TEST_REPEATED(long_names_that_differ_in_their_middles_print_apart, 4) {
    static char names[4][601];
    size_t count = _i % 2 ? 4 : 2;
    start();
    for (size_t i = 0; i < count; i++) {
        for (size_t at = 0; at < 600; at++)
            names[i][at] = (_i / 2 ? "世" : "abc")[at % 3];
        names[i][401] = (char)(names[i][401] + i % 2);
        names[i][200] = (char)(names[i][200] + i / 2);
        timers[i + 1].name = names[i];
    }
    const char *labels[4], *at = strstr(REPORT(0), "\nTimers");
    for (size_t i = 0; i < count; i++) {
        labels[i] = at = strstr(strstr(at, "\n") + 1, "─ ");
        for (size_t j = 0; j < i; j++)
            ck_assert_int_ne(strncmp(labels[i], labels[j], strcspn(at, "\n")), 0);
    }
    assert_contains(REPORT(0), _i / 2 ? "世丗世" : "abdabc");
}
