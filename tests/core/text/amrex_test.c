/* AMReX's tables, to the byte. */
#include "core/text/report.h"
#include "support/test.h"

#define ONE(value)                                                                                 \
    { value, value, value, 0, true, 0 }

static const char *tables(const tpi_profile *profile, double threshold) {
    static tpi_text text;
    tpi_text_cut(&text, 0);
    ck_assert(tpi_report_text(profile, &(tpi_report_options){.amrex = true, .threshold = threshold},
                              &text));
    return text.data;
}

static tpi_timer rows[] = {
    {"tiny", .calls = 1, .max_calls = 1, .metrics = {ONE(3e-6), ONE(3e-6)}},
    {"main", .calls = 1, .max_calls = 1, .metrics = {ONE(1.99), ONE(7.003e-05)}},
    {"long solver", .calls = 3, .max_calls = 3, .metrics = {ONE(1.5), ONE(1.5)}},
    {"small", .calls = 2, .max_calls = 2, .metrics = {ONE(0.019), ONE(0.001)}},
};

static tpi_profile one_rank(void) {
    tpi_profile profile;
    tpi_profile_init(&profile);
    profile.meta.complete = true;
    profile.meta.seconds = tpi_spread_of(2, 0);
    profile.flat = (tpi_flat){rows, TPI_COUNT(rows)};
    return profile;
}

TEST(the_pair_of_tables_has_the_layout_of_amrex) {
    tpi_profile profile = one_rank();
    ck_assert_str_eq(
        tables(&profile, 1),
        "\n\nTinyProfiler total time across processes [min...avg...max]: 2 ... 2 ... 2\n\n"
        "------------------------------------------------------------\n"
        "Name         NCalls  Excl. Min  Excl. Avg  Excl. Max   Max %\n"
        "------------------------------------------------------------\n"
        "long solver       3        1.5        1.5        1.5  75.00%\n"
        "main              1  7.003e-05  7.003e-05  7.003e-05   0.00%\n"
        "Other             3   0.001003   0.001003   0.001003   0.05%\n"
        "------------------------------------------------------------\n\n"
        "------------------------------------------------------------\n"
        "Name         NCalls  Incl. Min  Incl. Avg  Incl. Max   Max %\n"
        "------------------------------------------------------------\n"
        "main              1       1.99       1.99       1.99  99.50%\n"
        "long solver       3        1.5        1.5        1.5  75.00%\n"
        "Other             3      0.019      0.019      0.019   0.95%\n"
        "------------------------------------------------------------\n\n");
}

TEST(rows_fold_by_their_sum_and_a_single_one_never_does) {
    tpi_profile profile = one_rank();
    assert_lacks(tables(&profile, 0.9501), "Other");
    assert_contains(tables(&profile, 0.9502), "Other");
    assert_lacks(tables(&profile, 0), "Other");
}

TEST(calls_are_the_mean_over_ranks_in_a_column_for_the_most_on_any) {
    tpi_profile profile = one_rank();
    profile.meta.ranks = 100;
    profile.flat =
        (tpi_flat){&(tpi_timer){"halo", .calls = 10000099, .max_calls = 10000000,
                                .metrics = {{0, 1, 2, 0, true, 0}, {0, 1, 2, 0, true, 0}}},
                   1};
    assert_contains(tables(&profile, 0),
                    "\nhalo    100000          0          1          2 100.00%\n");
}

TEST(regions_follow_in_byte_order) {
    tpi_profile profile = one_rank();
    profile.regions = (tpi_region[]){{"a", {rows, 1}}, {"Z", {rows + 1, 1}}};
    profile.region_count = 2;
    assert_contains(tables(&profile, 0), "--\n\n\n\nBEGIN REGION Z\n\n--");
    assert_contains(tables(&profile, 0), "--\n\nEND REGION Z\n\n\nBEGIN REGION a\n");
}

TEST(a_memory_table_has_more_columns_for_held_memory_and_for_several_ranks) {
    tpi_profile profile = one_rank();
    tpi_named_usage names[] = {{"solve", {3, 3, ONE(0), ONE(5120), ONE(3603.9), 0}},
                               {"init", {1, 1, ONE(0), ONE(8388608), ONE(7162000), 0}}};
    profile.arenas = (tpi_arena_figures[]){{"Cpu Memory", .flat = names, 2}, {.name = "Unused"}};
    profile.arena_count = 2;
    assert_contains(tables(&profile, 0), "--\n\nCpu Memory Usage:\n"
                                         "---------------------------------\n"
                                         "Name   Nalloc    AvgMem    MaxMem\n"
                                         "---------------------------------\n"
                                         "init        1  6994 KiB  8192 KiB\n"
                                         "solve       3  3603   B  5120   B\n"
                                         "---------------------------------\n\n");
    assert_lacks(tables(&profile, 0), "Unused");
    names[0].usage.live_bytes.max = 10000;
    assert_contains(tables(&profile, 0), "Name   Nalloc  Nfree    AvgMem    MaxMem  CurrentMem\n");
    assert_contains(tables(&profile, 0), "solve       3      3  3603   B  5120   B       9 KiB\n");
    profile.meta.ranks = 2;
    assert_contains(tables(&profile, 0), "Nfree  AvgMem min  AvgMem avg  AvgMem max  MaxMem min  "
                                         "MaxMem avg  MaxMem max  CurrentMem max\n");
}

TEST(only_a_run_that_died_adds_to_the_tables) {
    tpi_profile profile = one_rank();
    profile.meta.complete = false;
    profile.meta.ended_by = "flush";
    assert_lacks(tables(&profile, 0), "flush");
    profile.meta.ended_by = "SIGTERM";
    assert_contains(tables(&profile, 0), "--\n\n\nIncomplete: the run was ended by SIGTERM.\n");
}
