/* What needs no program to look at. e2e/test_symbols.py has the rest. */
#include "base/text.h"
#include "core/profile/merge.h"
#include "core/symbols/naming.h"
#include "support/test.h"

static void add_function(tpi_profile *profile, tpi_functions *list, const char *name,
                         double seconds) {
    TPI_APPEND(&profile->pool, list->rows, list->count,
               (tpi_function){tpi_pool_string(&profile->pool, name), "", "", .seconds = seconds});
}

TEST(a_long_list_keeps_its_largest_and_its_total) {
    enum { ROWS = TPI_MOST_OF_RUN + 10 };
    char name[16];
    tpi_profile profile;
    tpi_profile_init(&profile);
    add_function(&profile, &profile.functions, TPI_OTHER_FUNCTIONS, 1000);
    for (int i = 1; i <= ROWS; i++)
        add_function(&profile, &profile.functions, tpi_format(name, sizeof name, "f%d", i), i);
    for (int again = 0; again < 2; again++) {
        tpi_name_functions(&profile, 1, 1);
        const tpi_function *rows = profile.functions.rows;
        ck_assert_uint_eq(profile.functions.count, TPI_MOST_OF_RUN + 1);
        ck_assert_double_eq(rows[0].seconds, ROWS);
        ck_assert_str_eq(rows[TPI_MOST_OF_RUN].name, TPI_OTHER_FUNCTIONS);
        ck_assert_double_eq(rows[TPI_MOST_OF_RUN].seconds, 1055);
    }
}

TEST(a_functions_time_is_the_mean_over_all_ranks_even_under_a_timer_that_one_has) {
    tpi_profile ranks[3];
    tpi_timer lone = {"lone", TPI_NONE, .calls = 1, .threads = 1, .ranks = 1};
    for (int i = 0; i < 3; i++) {
        tpi_profile_init(&ranks[i]);
        add_function(&ranks[i], &ranks[i].functions, i == 1 ? "g" : "f", 3 * (i + 1));
    }
    add_function(&ranks[1], &lone.functions, "g", 6);
    ranks[1].timers = &lone;
    ranks[1].timer_count = 1;
    ck_assert(tpi_profile_merge(&ranks[0], &ranks[1]) && tpi_profile_merge(&ranks[0], &ranks[2]));
    ck_assert_double_eq_tol(ranks[0].functions.rows[0].seconds, 4, 1e-12);
    ck_assert_double_eq_tol(ranks[0].functions.rows[1].seconds, 2, 1e-12);
    ck_assert_double_eq_tol(ranks[0].timers[0].functions.rows[0].seconds, 2, 1e-12);
}
