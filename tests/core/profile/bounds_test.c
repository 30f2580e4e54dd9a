/* The bounds of estimates, from the tree to the tables by name and over ranks. */
#include "base/compiler.h"
#include "core/profile/bounds.h"
#include "core/profile/merge.h"
#include "core/profile/sample.h"
#include "support/test.h"

static tpi_profile profile;

static size_t add(tpi_profile *to, size_t parent, const char *name, double error) {
    size_t row = add_timer(to, parent, name, 1, 100, 10);
    to->timers[row].error_seconds = error;
    return row;
}

static void assert_bounds(const tpi_timer *row, const char *name, double inclusive,
                          double exclusive) {
    ck_assert_str_eq(row->name, name);
    ck_assert_double_eq_tol(row->error_seconds, inclusive, 1e-9);
    ck_assert_double_eq_tol(row->exclusive_error_seconds, exclusive, 1e-9);
}

TEST(exclusive_time_is_an_estimate_if_a_child_is_but_not_if_only_a_grandchild_is) {
    tpi_profile_init(&profile);
    size_t step = add(&profile, add(&profile, TPI_NONE, "main", 0), "step", 0);
    add(&profile, add(&profile, step, "a", 3), "inner", 4);
    add(&profile, step, "b", 4);
    for (int again = 0; again < 2; again++) {
        tpi_profile_bound_exclusive(&profile);
        assert_bounds(&profile.timers[0], "main", 0, 0);
        assert_bounds(&profile.timers[1], "step", 0, 5);
        assert_bounds(&profile.timers[2], "a", 3, 5);
        assert_bounds(&profile.timers[4], "b", 4, 4);
    }
    ck_assert_double_eq(tpi_largest_bound(profile.timers, profile.timer_count), 5);
}

TEST(a_name_joins_the_bounds_of_its_paths_in_the_run_and_in_each_region) {
    tpi_profile_init(&profile);
    add(&profile, add(&profile, TPI_NONE, "REG::r", 0), "f", 3);
    add(&profile, TPI_NONE, "f", 4);
    flatten_all(&profile);
    assert_bounds(&profile.flat.rows[0], "REG::r", 0, 3);
    assert_bounds(&profile.flat.rows[1], "f", 5, 5);
    assert_bounds(&profile.regions[0].flat.rows[1], "f", 3, 3);
}

TEST(recursion_counts_a_bound_once) {
    tpi_profile_init(&profile);
    add(&profile, add(&profile, add(&profile, TPI_NONE, "f", 3), "f", 2), "leaf", 4);
    add(&profile, add(&profile, TPI_NONE, "g", 0), "g", 7);
    flatten_all(&profile);
    assert_bounds(&profile.flat.rows[0], "f", 3, 5);
    assert_bounds(&profile.flat.rows[2], "g", 0, 0);
}

TEST_REPEATED(a_merge_keeps_the_largest_bound_and_cost_of_any_rank, 2) {
    tpi_profile ranks[2];
    for (int rank = 0; rank < 2; rank++) {
        tpi_profile *p = &ranks[rank];
        tpi_profile_init(p);
        p->meta.rank = rank;
        add(p, add(p, TPI_NONE, "step", 0), "f", rank ? 2 : 0);
        add(p, TPI_NONE, "g", rank ? 1 : 3);
        tpi_profile_bound_exclusive(p);
        flatten_all(p);
        tpi_profile_add_cost(p, 1);
        tpi_profile_add_cost(p, rank ? 4 : -1);
    }
    ck_assert(tpi_profile_merge(&ranks[_i], &ranks[!_i]));
    const tpi_timer *tables[] = {ranks[_i].timers, ranks[_i].flat.rows};
    for (size_t i = 0; i < TPI_COUNT(tables); i++) {
        assert_bounds(&tables[i][0], "step", 0, 2);
        assert_bounds(&tables[i][1], "f", 2, 2);
        assert_bounds(&tables[i][2], "g", 3, 3);
    }
    ck_assert_double_eq(ranks[_i].meta.profiler_seconds, 5);
    tpi_profile_release(&ranks[0]);
    tpi_profile_release(&ranks[1]);
}
