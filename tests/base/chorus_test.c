#include "base/chorus.h"
#include "support/test.h"

static void put_line(void *out, const char *ranks, const char *message) {
    tpi_printf(out, "%s%s|", ranks, message);
}

/* It also empties the chorus. */
static const char *sung(tpi_text *chorus, int all) {
    static char lines[1000];
    tpi_text text = tpi_text_in(lines, sizeof lines);
    tpi_chorus_visit(chorus, all, put_line, &text);
    tpi_text_release(chorus);
    return lines;
}

TEST(each_message_is_said_once_with_its_ranks_unless_all_have_it) {
    tpi_text chorus = {0};
    const int order[] = {4, 0, 5, 2, 1, 3, 3};
    for (int i = 0; i < 7; i++) {
        tpi_chorus_add(&chorus, order[i], "zall");
        tpi_chorus_add(&chorus, order[i], order[i] == 3 ? "one" : "most");
        if (i % 2)
            tpi_chorus_tidy(&chorus);
    }
    ck_assert_str_eq(sung(&chorus, 6), "zall|ranks 0-2, 4-5: most|rank 3: one|");
}

TEST(scattered_ranks_take_bounded_room_and_crowd_out_no_rankless_message) {
    tpi_text chorus = {0};
    for (int rank = 0; rank < 100000; rank += 2)
        tpi_chorus_add(&chorus, rank, "even");
    tpi_chorus_add(&chorus, TPI_ANY_RANK, "kept");
    tpi_chorus_tidy(&chorus);
    ck_assert_uint_lt(chorus.length, 100000);
    ck_assert_str_eq(sung(&chorus, 100000),
                     "ranks 0, 2, 4, 6, 8, 10, 12, 14 and others: even|kept|");
}

TEST(a_message_that_was_cut_short_is_left_out) {
    tpi_text chorus = {0};
    tpi_chorus_add(&chorus, 0, "whole");
    tpi_chorus_add(&chorus, 0, "part");
    tpi_text_cut(&chorus, chorus.length - 2);
    ck_assert_str_eq(sung(&chorus, 1), "whole|");
}
