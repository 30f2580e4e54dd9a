#include "base/clock.h"
#include "core/arena/heap_pace.h"
#include "support/run.h"

#include <math.h>

typedef struct pace_tally {
    double bytes, blocks, samples;
} pace_tally;

/* As the add-on does for a small block. */
static void ask(tpi_heap_pace *pace, size_t bytes, int64_t live, pace_tally *tally) {
    if ((pace->left -= (int64_t)bytes) >= 0)
        return;
    tpi_heap_weight weight = tpi_heap_weigh(pace, bytes, live);
    tally->bytes += (double)weight.bytes;
    tally->blocks += (double)weight.blocks;
    tally->samples += weight.bytes > 0;
}

/* The clock stands still, and a pace that has begun takes no seed from it. */
static tpi_heap_pace seeded(int seed) {
    tpi_clock_fake_advance(0);
    return (tpi_heap_pace){.end = 1, .dice = (uint64_t)seed};
}

/* Together they are a power of two, so that a fixed stride would always meet the same one. */
TEST_REPEATED(each_size_counts_as_its_own_bytes_and_blocks, 4) {
    static const size_t sizes[] = {24, 1000, 7168, 57344};
    enum { ROUNDS = 400000 };
    tpi_heap_pace pace = seeded(_i);
    pace_tally tallies[TPI_COUNT(sizes)] = {0};
    double all = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < TPI_COUNT(sizes); i++)
            ask(&pace, sizes[i], 0, &tallies[i]);
    for (size_t i = 0; i < TPI_COUNT(sizes); i++) {
        double truth = (double)sizes[i] * ROUNDS;
        double bound = 5 * sqrt(truth * TPI_HEAP_LONGEST_STRETCH);
        ck_assert_double_eq_tol(tallies[i].bytes, truth, bound);
        ck_assert_double_eq_tol(tallies[i].blocks, ROUNDS, bound / (double)sizes[i]);
        all += tallies[i].bytes - truth;
    }
    ck_assert_double_eq_tol(all, 0, TPI_HEAP_LONGEST_STRETCH + 1);
}

TEST(the_fastest_thread_in_the_largest_heap_is_sampled_once_in_512_kib) {
    tpi_heap_pace pace = seeded(1);
    pace_tally tally = {0};
    for (size_t i = 0; i < 256 * KIB; i++)
        ask(&pace, 4 * KIB, (int64_t)1 << 40, &tally);
    ck_assert_double_eq_tol(tally.samples, 2048 + 60, 60);
}

TEST(a_heap_that_climbs_to_a_new_peak_is_sampled_densely) {
    tpi_heap_pace pace = seeded(1);
    pace_tally tally = {0};
    for (size_t live = 0; live < 64 * MIB; live += 4 * KIB)
        ask(&pace, 4 * KIB, (int64_t)live, &tally);
    ck_assert_double_eq_tol(tally.samples, 2048 + 50, 50);
}
