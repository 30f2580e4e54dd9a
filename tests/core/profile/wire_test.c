/* Profiles as bytes between ranks. */
#include "core/profile/merge.h"
#include "core/profile/sample.h"
#include "core/profile/wire.h"
#include "support/test.h"

static tpi_profile first, second, copy;
static tpi_text bytes;

static void pack_second(uint64_t seed) {
    random_rank(&first, 0, seed, 1000);
    random_rank(&second, 1, seed + 100, 1000);
    ck_assert(tpi_profile_pack(&second, &bytes));
}

TEST_REPEATED(everything_that_is_saved_also_travels, 20) {
    pack_second(_i);
    ck_assert(tpi_profile_unpack(&copy, bytes.data, bytes.length));
    tpi_text_release(&bytes);
    ck_assert_str_eq(saved_text(&copy), saved_text(&second));
}

TEST_REPEATED(absorbing_bytes_gives_what_merging_gives, 20) {
    pack_second(_i);
    random_rank(&copy, 0, _i, 1000);
    ck_assert(tpi_profile_absorb(&first, bytes.data, bytes.length));
    ck_assert(tpi_profile_merge(&copy, &second));
    ck_assert_str_eq(saved_text(&first), saved_text(&copy));
}

TEST(a_rank_with_nothing_to_give_changes_no_figure) {
    pack_second(1);
    tpi_profile_init(&copy);
    copy.meta.ranks = 0;
    ck_assert(tpi_profile_absorb(&copy, bytes.data, bytes.length));
    ck_assert_str_eq(saved_text(&copy), saved_text(&second));
}

TEST(bytes_that_are_cut_short_or_from_another_build_are_refused) {
    pack_second(2);
    for (size_t length = 0; length < bytes.length; length += 7)
        ck_assert(!tpi_profile_unpack(&copy, bytes.data, length));
    bytes.data[0]++;
    ck_assert(!tpi_profile_unpack(&copy, bytes.data, bytes.length));
    ck_assert_uint_eq(copy.timer_count, 0);
}

TEST(when_memory_runs_out_one_side_is_left_whole) {
    pack_second(3);
    long nth = 1;
    for (;; nth++) {
        random_rank(&copy, 0, 3, 1000);
        tpi_memory_fail_at(nth);
        bool whole = tpi_profile_absorb(&copy, bytes.data, bytes.length);
        if (tpi_memory_fail_at(0))
            break;
        ck_assert(!whole && copy.meta.ranks == 1);
        ck_assert_str_eq(saved_text(&copy), saved_text(copy.meta.rank == 0 ? &first : &second));
        tpi_profile_release(&copy);
    }
    ck_assert(nth > 10 && copy.meta.ranks == 2);
}
