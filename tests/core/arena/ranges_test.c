#include "core/arena/ranges.h"
#include "support/test.h"

/* The model: one flag for each address. The first and the last are never set. */
enum { ADDRESSES = 400 };
static bool model[ADDRESSES];

static tpi_range run_from(uintptr_t at, uintptr_t end, bool value) {
    while (at < end && model[at] != value)
        at++;
    tpi_range run = {at, at};
    while (run.end < end && model[run.end] == value)
        run.end++;
    return run.start < run.end ? run : (tpi_range){0, 0};
}

static void assert_same(tpi_range got, tpi_range expected) {
    if (got.start != expected.start || got.end != expected.end)
        ck_abort_msg("%zu-%zu is not %zu-%zu", got.start, got.end, expected.start, expected.end);
}

static void check_searches(const tpi_ranges *set, size_t bytes, uintptr_t from) {
    tpi_range fit = {0, 0}, largest = fit, highest = fit, next = fit;
    for (tpi_range r = fit; (r = run_from(r.end, ADDRESSES, true)).end; highest = r) {
        fit = !fit.end && r.start >= from && r.end - r.start >= bytes ? r : fit;
        largest = r.end - r.start > largest.end - largest.start ? r : largest;
        next = !next.end && r.end > from ? r : next;
    }
    assert_same(tpi_ranges_fit(set, bytes, from), fit);
    assert_same(tpi_ranges_largest(set), largest);
    assert_same(tpi_ranges_highest(set), highest);
    assert_same(tpi_ranges_from(set, from), next);
}

TEST_REPEATED(a_set_of_ranges_agrees_with_a_flag_for_each_address, 4) {
    uint64_t seed = (uint64_t)_i + 1;
    tpi_pool pool = {0};
    tpi_ranges set = {0};
    for (int step = 0; step < 5000; step++) {
        uintptr_t start = 1 + random_below(&seed, ADDRESSES - 40);
        tpi_range range = {start, start + 1 + random_below(&seed, 4U << _i)};
        tpi_range gap = run_from(range.start, range.end, false);
        assert_same(tpi_ranges_gap(&set, range), gap);
        ck_assert(tpi_ranges_cover(&set, range) == !gap.end && tpi_ranges_prepare(&set, &pool));
        bool adds = gap.end && random_below(&seed, 3);
        range = adds ? gap : range;
        size_t present = 0;
        for (uintptr_t at = range.start; at < range.end; at++) {
            present += model[at];
            model[at] = adds;
        }
        if (adds)
            tpi_ranges_add(&set, range);
        else
            ck_assert_uint_eq(tpi_ranges_remove(&set, range), present);
        check_searches(&set, 1 + random_below(&seed, 12), random_below(&seed, ADDRESSES));
    }
    tpi_pool_release(&pool);
}
