/* Timers by name, as AMReX counts them. */
#include "core/profile/flatten.h"
#include "core/profile/sample.h"
#include "support/test.h"

static tpi_profile profile;

static void assert_row(const tpi_flat *flat, const char *name, uint64_t calls, double inclusive,
                       double exclusive) {
    for (size_t i = 0; i < flat->count; i++) {
        if (strcmp(flat->rows[i].name, name) != 0)
            continue;
        ck_assert_uint_eq(flat->rows[i].calls, calls);
        ck_assert_uint_eq(flat->rows[i].max_calls, calls);
        ck_assert_double_eq(flat->rows[i].inclusive.avg, inclusive);
        ck_assert_double_eq(flat->rows[i].exclusive.avg, exclusive);
        return;
    }
    ck_abort_msg("no row %s", name);
}

TEST(recursion_counts_every_call_but_only_the_outermost_time) {
    tpi_profile_init(&profile);
    size_t outer = add_timer(&profile, TPI_NONE, "f", 1, 10, 2);
    size_t other = add_timer(&profile, TPI_NONE, "g", 1, 5, 1);
    add_timer(&profile, add_timer(&profile, outer, "g", 2, 8, 3), "f", 4, 5, 5);
    add_timer(&profile, other, "f", 8, 4, 4);
    flatten_all(&profile);
    ck_assert_uint_eq(profile.flat.count, 2);
    assert_row(&profile.flat, "f", 13, 14, 11);
    assert_row(&profile.flat, "g", 3, 13, 4);
}

TEST(a_timer_counts_in_every_region_that_was_open) {
    tpi_profile_init(&profile);
    size_t a = add_timer(&profile, TPI_NONE, "REG::a", 1, 10, 1);
    add_timer(&profile, add_timer(&profile, a, "REG::b", 1, 9, 2), "x", 3, 7, 7);
    add_timer(&profile, add_timer(&profile, TPI_NONE, "REG::b", 1, 2, 1), "x", 1, 1, 1);
    add_timer(&profile, TPI_NONE, "x", 1, 20, 20);
    flatten_all(&profile);
    ck_assert_uint_eq(profile.region_count, 2);
    ck_assert_str_eq(profile.regions[1].name, "b");
    assert_row(&profile.regions[0].flat, "x", 3, 7, 7);
    assert_row(&profile.regions[1].flat, "x", 4, 8, 8);
    assert_row(&profile.regions[1].flat, "REG::b", 2, 11, 3);
    assert_row(&profile.flat, "x", 5, 28, 28);
}

TEST(a_region_inside_itself_counts_its_timers_once) {
    tpi_profile_init(&profile);
    size_t outer = add_timer(&profile, TPI_NONE, "REG::a", 1, 10, 1);
    add_timer(&profile, add_timer(&profile, outer, "REG::a", 1, 9, 2), "x", 3, 7, 7);
    flatten_all(&profile);
    ck_assert_uint_eq(profile.region_count, 1);
    assert_row(&profile.regions[0].flat, "x", 3, 7, 7);
    assert_row(&profile.regions[0].flat, "REG::a", 2, 10, 3);
}

TEST(a_call_that_began_before_a_region_does_not_hide_one_inside_it) {
    tpi_profile_init(&profile);
    size_t outer = add_timer(&profile, TPI_NONE, "f", 1, 10, 1);
    add_timer(&profile, add_timer(&profile, outer, "REG::a", 1, 9, 2), "f", 1, 7, 7);
    flatten_all(&profile);
    assert_row(&profile.regions[0].flat, "f", 1, 7, 7);
    assert_row(&profile.flat, "f", 2, 10, 8);
}

TEST(timers_that_the_main_thread_never_entered_are_left_out) {
    tpi_profile_init(&profile);
    add_timer(&profile, add_timer(&profile, TPI_NONE, "main", 1, 2, 2), "REG::worker", 0, 0, 0);
    flatten_all(&profile);
    ck_assert_uint_eq(profile.flat.count, 1);
    ck_assert_uint_eq(profile.region_count, 0);
}

static const tpi_timer *row_of(const tpi_flat *flat, const char *name) {
    const tpi_timer *row = flat->rows;
    while (row < flat->rows + flat->count && strcmp(row->name, name) != 0)
        row++;
    ck_assert(row < flat->rows + flat->count);
    return row;
}

TEST(a_timer_also_has_its_time_with_the_mpi_calls_that_it_made) {
    tpi_profile_init(&profile);
    profile.meta.times_mpi = true;
    size_t outside = add_timer(&profile, TPI_NONE, "f", 1, 30, 1);
    add_timer(&profile, outside, "MPI_Wait", 1, 16, 16);
    size_t inside =
        add_timer(&profile, add_timer(&profile, outside, "REG::a", 1, 13, 3), "f", 1, 10, 2);
    add_timer(&profile, inside, "MPI_Wait", 1, 4, 4);
    add_timer(&profile, inside, "MPI_Wait()", 1, 4, 4);
    flatten_all(&profile);
    assert_row(&profile.flat, "f", 2, 30, 3);
    ck_assert_double_eq(row_of(&profile.flat, "f")->exclusive_with_mpi.max, 23);
    ck_assert_double_eq(row_of(&profile.regions[0].flat, "f")->exclusive_with_mpi.max, 6);
    ck_assert_double_eq(row_of(&profile.flat, "REG::a")->exclusive_with_mpi.max, 3);
    ck_assert(row_of(&profile.flat, "MPI_Wait")->is_mpi);
    ck_assert(!row_of(&profile.flat, "MPI_Wait()")->is_mpi);
}

TEST(a_timer_that_is_named_after_the_mpi_call_inside_it_stays_the_programs) {
    tpi_profile_init(&profile);
    profile.meta.times_mpi = true;
    size_t f = add_timer(&profile, TPI_NONE, "f", 1, 10, 1);
    add_timer(&profile, add_timer(&profile, f, "MPI_Barrier", 1, 9, 2), "MPI_Barrier", 1, 7, 7);
    flatten_all(&profile);
    ck_assert_double_eq(row_of(&profile.flat, "f")->exclusive_with_mpi.max, 1);
    ck_assert_double_eq(row_of(&profile.flat, "MPI_Barrier")->exclusive_with_mpi.max, 9);
    ck_assert(!row_of(&profile.flat, "MPI_Barrier")->is_mpi);
}
