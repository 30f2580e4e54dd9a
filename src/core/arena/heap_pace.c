#include "core/arena/heap_pace.h"

#include "base/clock.h"
#include "base/hash.h"

/* A sample takes up to 128 bytes of the table, so a large heap has longer stretches. */
enum { FIRST_STRETCH = 4 << 10, USUAL_STRETCH = 32 << 10, LIVE_SAMPLES = 4096 };
/* A stretch is at most this part of all before it, so that a small heap is seen too. */
enum { STRETCHES_BEFORE = 16 };
/* Samples that come faster make the stretches grow, until only one of so many blocks is taken.
 * On the way to a new peak they stay short: fresh pages cost far more than a sample. */
enum { LEAST_MICROSECONDS = 100, BLOCKS_PER_SAMPLE = 256 };

static uint64_t roll(tpi_heap_pace *pace, uint32_t sides) {
    pace->dice += 0x9e3779b97f4a7c15U;
    return (tpi_hash_word(tpi_hash_word(pace->dice)) >> 32) * sides >> 32;
}

static int64_t next_length(const tpi_heap_pace *pace, int64_t ticks, int64_t bytes, int64_t live) {
    int64_t quick = LEAST_MICROSECONDS * tpi_clock_ticks_per_microsecond();
    int64_t length = ticks < quick       ? 2 * pace->length
                     : ticks > 4 * quick ? pace->length / 2
                                         : pace->length;
    length = live > pace->most_live ? 0 : TPI_MIN(length, BLOCKS_PER_SAMPLE * bytes);
    length = TPI_MAX(length, TPI_MAX(live / LIVE_SAMPLES, USUAL_STRETCH));
    length = TPI_MIN(length, TPI_MAX(pace->end / STRETCHES_BEFORE, FIRST_STRETCH));
    return TPI_MIN(length, TPI_HEAP_LONGEST_STRETCH);
}

tpi_heap_weight tpi_heap_weigh(tpi_heap_pace *pace, size_t bytes, int64_t live) {
    int64_t now = tpi_clock_now();
    int64_t length = next_length(pace, now - pace->stamp, (int64_t)bytes, live);
    size_t weight = 0;
    if (!pace->end)
        pace->dice += tpi_hash_word((uint64_t)now ^ (uintptr_t)pace);
    pace->stamp = now;
    pace->most_live = TPI_MAX(pace->most_live, live);
    while (pace->left < 0) {
        int64_t mark = pace->end + (int64_t)roll(pace, (uint32_t)length);
        weight += (size_t)pace->length;
        pace->left += mark - pace->mark;
        pace->mark = mark;
        pace->length = length;
        pace->end += length;
    }
    if (!weight || !bytes)
        return (tpi_heap_weight){0};
    /* Rounded at random, so that the count has no bias either. */
    return (tpi_heap_weight){weight, (weight + roll(pace, (uint32_t)bytes)) / bytes};
}
