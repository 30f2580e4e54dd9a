#include "addons/sample/counts.h"
#include "support/test.h"

enum { HOT = TPI_AT_FIRST_CODE, TIMERS = 3 };

static const char paths[TIMERS];

typedef struct count_sums {
    int64_t of_timer[TIMERS], hot;
    size_t rows;
} count_sums;

static void add_up(tpi_count *count, void *user) {
    count_sums *sums = user;
    if (!count->nanoseconds)
        return;
    sums->rows++;
    sums->of_timer[(const char *)count->spot.path - paths] += count->nanoseconds;
    sums->hot += count->spot.address == HOT ? count->nanoseconds : 0;
}

static void add(size_t timer, uintptr_t address) {
    tpi_counts_add((tpi_code_spot){(const tp_path *)&paths[timer], address}, false, 1);
}

TEST(endless_new_addresses_fill_a_fixed_table_and_take_no_time_from_a_timer_or_a_hot_spot) {
    enum { ROUNDS = 4 * TPI_MOST_COUNTS };
    count_sums sums = {0};
    ck_assert(tpi_counts_reset(true));
    for (uintptr_t i = 1; i <= ROUNDS; i++) {
        add(0, HOT + i);
        add(1, HOT + i);
        /* It comes when the table is full. */
        add(2, i > ROUNDS / 2 ? HOT : HOT + i);
    }
    tpi_counts_each(add_up, &sums);
    ck_assert_uint_le(sums.rows, TPI_MOST_COUNTS + TIMERS);
    for (size_t i = 0; i < TIMERS; i++)
        ck_assert_int_eq(sums.of_timer[i], ROUNDS);
    ck_assert_int_gt(sums.hot, ROUNDS / 2 - 100);
}
