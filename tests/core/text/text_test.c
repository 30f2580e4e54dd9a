/* Figures and names as text. */
#include "core/analysis/figure.h"
#include "core/analysis/units.h"
#include "core/text/width.h"
#include "support/test.h"

#include <math.h>

#define assert_cell(cell, expected) ck_assert_msg(!strcmp((cell).text, expected), "%s", (cell).text)

TEST(times_have_three_digits_in_the_unit_that_rounding_leads_to) {
    assert_cell(tpi_time_cell(31e-9), "31.0 ns");
    assert_cell(tpi_time_cell(999.4e-6), "999 us");
    assert_cell(tpi_time_cell(999.6e-6), "1.00 ms");
    assert_cell(tpi_time_cell(9.996), "10.0 s ");
    assert_cell(tpi_time_cell(43200), "43200 s ");
    assert_cell(tpi_time_cell(360000), "100 h ");
    assert_cell(tpi_time_cell(-1e-6), "0 s ");
    assert_cell(tpi_time_cell(NAN), "0 s ");
}

TEST(small_sizes_are_exact_and_large_ones_use_binary_units) {
    assert_cell(tpi_bytes_cell(9999), "9999 B  ");
    assert_cell(tpi_bytes_cell(10000), "9.77 KiB");
    assert_cell(tpi_bytes_cell(1048575), "1.00 MiB");
    assert_cell(tpi_bytes_cell(96.0 * 1073741824), "96.0 GiB");
}

TEST(a_share_stays_between_0_and_100) {
    ck_assert_double_eq(tpi_share(1, 4), 25);
    ck_assert_double_eq(tpi_share(5, 4), 100);
    ck_assert_double_eq(tpi_share(TPI_ABSENT, 4), TPI_ABSENT);
    ck_assert_double_eq(tpi_share(0, 0), 0);
}

static const char *shortened(const char *name, size_t columns) {
    static tpi_text text;
    tpi_text_cut(&text, 0);
    tpi_put_name(&text, name, columns);
    return text.data;
}

TEST(a_long_name_loses_its_middle_and_never_half_a_character) {
    ck_assert_str_eq(shortened("abcdefghi", 9), "abcdefghi");
    ck_assert_str_eq(shortened("abcdefghij", 9), "abcd…ghij");
    ck_assert_str_eq(shortened("一二三四五六", 8), "一二…六");
    ck_assert_str_eq(shortened("a\nb\xff", 20), "a\\x0ab\\xff");
}

TEST(wide_characters_take_two_columns_and_marks_none) {
    ck_assert_uint_eq(tpi_text_width("a世🔥"), 5);
    ck_assert_uint_eq(tpi_text_width("e\xcc\x81├"), 2);
}

TEST(a_sentence_breaks_at_blanks_or_inside_a_word_that_fills_the_line) {
    tpi_text line = {0}, out = {0};
    tpi_put_repeated(&line, 'a', 98);
    tpi_put(&line, " bb ");
    tpi_put_repeated(&line, 'c', 120);
    tpi_put_wrapped(&out, line.data, 2);
    assert_contains(out.data, "aaa\n  bb ccc");
    for (char *at = strtok(out.data, "\n"); at; at = strtok(NULL, "\n"))
        ck_assert_uint_le(strlen(at), TPI_REPORT_COLUMNS);
}

TEST(a_line_does_not_break_before_a_per_cent_sign) {
    tpi_text line = {0}, out = {0};
    tpi_put_repeated(&line, 'a', 96);
    tpi_put(&line, " 104 %.");
    tpi_put_wrapped(&out, line.data, 2);
    assert_contains(out.data, "aaa\n  104 %.\n");
    tpi_text_release(&line);
    tpi_text_release(&out);
}
