#include "core/run/snapshot.h"
#include "support/run.h"

#include <stdio.h>

static void time_at_random(uint64_t *seed, int depth) {
    char name[16];
    snprintf(name, sizeof name, "t%d", (int)random_below(seed, 8));
    TP_SCOPE(name);
    tp_arena_alloc(tp_arena_default(), 1 + random_below(seed, 5000));
    pass_ms((double)random_below(seed, 100));
    for (uint64_t calls = depth ? random_below(seed, 6) : 0; calls; calls--)
        time_at_random(seed, depth - 1);
}

static void time_on_a_thread(int number) {
    time_at_random(&(uint64_t){(uint64_t)number + 99}, 3);
}

static void put_path(char *path, const tpi_profile *profile, size_t row) {
    const tpi_timer *timer = &profile->timers[row];
    *path = '\0';
    if (timer->parent != TPI_NONE)
        put_path(path, profile, timer->parent);
    sprintf(path + strlen(path), "%s%s", *path ? "/" : "", timer->name);
}

TEST_REPEATED(a_shortened_snapshot_has_the_longest_timers_with_the_whole_ones_figures, 5) {
    uint64_t seed = (uint64_t)_i + 1;
    char path[64];
    start_fake_run("");
    for (int i = 0; i < 60; i++)
        time_at_random(&seed, 4);
    on_threads(1, time_on_a_thread);
    tpi_profile brief;
    ck_assert(tpi_snapshot_brief(&brief, false, 1));
    const tpi_profile *whole = snapshot();
    ck_assert(brief.meta.shortened && !whole->meta.shortened);
    ck_assert_uint_lt(brief.timer_count, whole->timer_count);
    assert_ms(brief.meta.untimed_seconds.max, 1e3 * whole->meta.untimed_seconds.max);
    ck_assert_uint_eq(brief.arenas[0].usage.allocs, whole->arenas[0].usage.allocs);

    double longest_left_out = 0;
    for (size_t row = 0; row < whole->timer_count; row++) {
        put_path(path, whole, row);
        const tpi_timer *all = &whole->timers[row], *kept = find_timer(&brief, path);
        if (!kept) {
            longest_left_out = TPI_MAX(longest_left_out, all->inclusive.max);
            continue;
        }
        ck_assert_uint_eq(kept->calls, all->calls);
        assert_ms(kept->inclusive.avg, 1e3 * all->inclusive.avg);
        assert_ms(kept->exclusive.avg, 1e3 * all->exclusive.avg);
    }
    size_t longer = 0;
    for (size_t row = 0; row < brief.timer_count; row++)
        longer += brief.timers[row].inclusive.max >= longest_left_out;
    ck_assert_uint_ge(longer, 200);
    tpi_profile_release(&brief);
}
