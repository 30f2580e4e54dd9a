/* When an arena peaked. */
#include "core/profile/merge.h"
#include "core/text/report.h"
#include "support/run.h"

/* Steps of 10 ms, each with a block in its middle. Step 7 is the first with the largest. */
static void run_steps(tp_arena *arena, size_t bytes) {
    for (int step = 1; step <= 10; step++) {
        pass_ms(5);
        void *block = tp_arena_alloc(arena, step == 7 || step == 9 ? 2 * bytes : bytes);
        pass_ms(5);
        tp_arena_free(arena, block);
        tp_step();
    }
}

TEST_REPEATED(a_peak_has_the_time_and_step_at_which_it_was_first_reached, 3) {
    static const size_t sizes[] = {100, 40 * KIB, MIB};
    start_fake_run("");
    run_steps(tp_arena_default(), sizes[_i]);
    const tpi_arena_figures *arena = arena_named(snapshot(), "default");
    assert_ms(arena->peak_time, 65);
    ck_assert_uint_eq(arena->peak_step, 7);
    tpi_text text = {0};
    tpi_report_text(snapshot(), &(tpi_report_options){.tree = true}, &text);
    assert_contains(tpi_text_string(&text), "\ndefault (at 65.0 ms, in step 7) ");
    tpi_text_release(&text);
}

TEST(a_peak_after_the_last_step_or_from_before_a_reset_is_in_no_step) {
    start_fake_run("");
    run_steps(tp_arena_default(), MIB);
    pass_ms(1);
    void *block = tp_arena_alloc(tp_arena_default(), 3 * MIB);
    assert_ms(arena_named(snapshot(), "default")->peak_time, 101);
    ck_assert_uint_eq(arena_named(snapshot(), "default")->peak_step, 0);
    pass_ms(1);
    tp_step();
    tp_reset();
    pass_ms(1);
    ck_assert_double_lt(arena_named(snapshot(), "default")->peak_time, 1e-6);
    ck_assert_uint_eq(arena_named(snapshot(), "default")->peak_step, 0);
    tp_arena_free(tp_arena_default(), block);
}

TEST_REPEATED(a_merge_keeps_those_of_the_rank_with_the_highest_peak, 2) {
    tpi_profile ranks[2];
    tpi_arena_figures arenas[2];
    for (int rank = 0; rank < 2; rank++) {
        tpi_profile_init(&ranks[rank]);
        arenas[rank] =
            (tpi_arena_figures){"a", .usage.peak_bytes = tpi_spread_of(rank == _i ? 9 : 5, rank),
                                .peak_time = 1 + rank, .peak_step = 10 + (uint64_t)rank};
        ranks[rank].arenas = &arenas[rank];
        ranks[rank].arena_count = 1;
    }
    ck_assert(tpi_profile_merge(&ranks[0], &ranks[1]));
    ck_assert_double_eq(ranks[0].arenas->peak_time, 1 + _i);
    ck_assert_uint_eq(ranks[0].arenas->peak_step, 10 + (uint64_t)_i);
    tpi_profile_release(&ranks[0]);
}
