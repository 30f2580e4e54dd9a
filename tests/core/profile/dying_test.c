/* What a dying process needs of flattening, saving and reporting. */
#include "core/profile/flatten.h"
#include "core/profile/merge.h"
#include "core/profile/sample.h"
#include "core/profile/save.h"
#include "core/text/report.h"
#include "support/test.h"

#include <fenv.h>
#include <pthread.h>

static tpi_profile profile, other;

static bool write_everything(tpi_text *text) {
    const tpi_report_options options = {.tree = true, .amrex = true, .threshold = 1, .depth = 200};
    return tpi_report_text(&profile, &options, text) && tpi_report_status(&profile, text) &&
           tpi_profile_save(&profile, text);
}

TEST(running_out_of_memory_at_any_point_gives_false_and_never_a_partial_success) {
    tpi_text whole = {0};
    random_rank(&profile, 0, 1, 1000);
    add_timer(&profile, TPI_NONE, memset(tpi_pool_alloc(&profile.pool, 300), 'x', 299), 1, 1e6,
              1e6);
    ck_assert(write_everything(&whole));
    for (long nth = 1, left = 0; !left; nth++) {
        tpi_text text = {0};
        tpi_memory_fail_at(nth);
        bool done = write_everything(&text);
        left = tpi_memory_fail_at(0);
        ck_assert_msg(done ? strcmp(text.data, whole.data) == 0 : !left, "request %ld", nth);
        tpi_text_release(&text);
    }
}

TEST(flattening_reports_running_out_of_memory_at_any_point) {
    tpi_profile_init(&profile);
    add_timer(&profile, add_timer(&profile, TPI_NONE, "REG::a", 1, 2, 1), "b", 1, 1, 1);
    for (long nth = 1, left = 0; !left; nth++) {
        tpi_memory_fail_at(nth);
        bool done = tpi_profile_flatten(&profile, profile.timers, 0);
        left = tpi_memory_fail_at(0);
        ck_assert_int_eq(done, left != 0);
    }
}

TEST(a_run_of_no_time_and_huge_figures_raises_no_floating_point_exception) {
    tpi_text text = {0};
    random_rank(&profile, 0, 2, 1ULL << 52);
    random_rank(&other, 1, 2, 1ULL << 52);
    profile.meta.seconds = other.meta.seconds = tpi_spread_of(0, 0);
    profile.meta.timer_cost = 1e-8;
    add_timer(&profile, add_timer(&profile, TPI_NONE, "never", 0, 0, 0), "instant", 1, 0, 0);
    add_timer(&other, TPI_NONE, "never", 0, 0, 0);
    feclearexcept(FE_ALL_EXCEPT);
    ck_assert(write_everything(&text) && tpi_profile_merge(&profile, &other) &&
              write_everything(&text));
    ck_assert_int_eq(fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
    assert_lacks(text.data, "nan");
}

static void *write_on_this_stack(void *text) {
    flatten_all(&profile);
    return write_everything(text) ? text : NULL;
}

TEST(the_deepest_tree_of_the_longest_names_is_written_on_a_small_stack) {
    static char name[4097];
    memset(name, '\x01', sizeof name - 1);
    tpi_profile_init(&profile);
    size_t timer = TPI_NONE;
    for (int i = 0; i < TPI_MAX_DEPTH; i++)
        timer = add_timer(&profile, timer, name + i, 1, 1, 0);
    profile.open = &(tpi_open_timer){.timer = timer};
    profile.open_count = 1;
    tpi_text text = {0};
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    ck_assert_int_eq(pthread_create(&thread, &attributes, write_on_this_stack, &text), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    ck_assert_ptr_nonnull(result);
    assert_contains(text.data, "[200] \\x01");
}
