/* The sheet of MultiFab tags. */
#include "core/analysis/figures.h"

static tpi_tag tags[] = {
    {"E[dir=x][level=0]", ONE(5), ONE(100)},
    {"rho[level=0]", ONE(0), SPREAD(0, 200, 250, 1)},
    {"All", ONE(30), ONE(1000)},
    {"E[dir=y][level=0]", ONE(7), ONE(200)},
    {"empty", ONE(0), ONE(0)},
};

TEST(tags_that_differ_in_brackets_share_a_line) {
    start(2);
    SET(profile.tags, profile.tag_count, tags);
    tpi_sheet sheet = tpi_analyse_tags(analysis(1));
    ck_assert_uint_eq(sheet.count, 3);
    assert_figure(sheet.lines[0], PEAK, 1000);
    ck_assert_str_eq(sheet.lines[1].name, "E");
    assert_figure(sheet.lines[1], PEAK, 300);
    assert_figure(sheet.lines[1], LIVE, 12);
    assert_figure(sheet.lines[1], SHARE, 30);
    ck_assert_str_eq(sheet.lines[2].name, "rho[level=0]");
    assert_figure(sheet.lines[2], PEAK, 250);
}

TEST(with_no_threshold_each_tag_stands_below_its_field) {
    start(1);
    SET(profile.tags, profile.tag_count, tags);
    tpi_sheet sheet = tpi_analyse_tags(analysis(0));
    ck_assert_uint_eq(sheet.count, 5);
    ck_assert_str_eq(sheet.lines[2].name, "E[dir=y][level=0]");
    ck_assert_uint_eq(sheet.lines[3].indent.depth, 2);
    assert_figure(sheet.lines[3], PEAK, 100);
}

TEST(the_smallest_of_many_fields_fold) {
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g",
                                        "h", "i", "j", "k", "l", "m"};
    static tpi_tag many[TPI_COUNT(names)];
    start(1);
    for (size_t i = 0; i < TPI_COUNT(names); i++)
        many[i] = (tpi_tag){names[i], ONE(0), ONE((double)i + 1)};
    SET(profile.tags, profile.tag_count, many);
    tpi_sheet sheet = tpi_analyse_tags(analysis(1));
    ck_assert_uint_eq(sheet.count, 12);
    ck_assert_str_eq(sheet.lines[1].name, "m");
    ck_assert_str_eq(sheet.lines[11].name, "Other");
    assert_figure(sheet.lines[11], PEAK, 1 + 2 + 3);
    assert_absent(sheet.lines[11], SHARE);
}

TEST(a_program_that_tags_nothing_gets_no_table) {
    start(1);
    profile.tags = &tags[2];
    profile.tag_count = 1;
    ck_assert_uint_eq(tpi_analyse_tags(analysis(0)).count, 0);
}
