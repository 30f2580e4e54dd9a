#include "core/arena/cost.h"

#include "base/aside.h"
#include "base/clock.h"
#include "core/arena/fast.h"

#include <errno.h>
#include <stdlib.h>

/* A longer call waited for the system, a copy or a callback, as any allocator's would. */
enum { LONGEST_MICROSECONDS = 2 };
/* A trial takes a few microseconds. It is repeated because a machine's speed drifts. */
enum { BYTES = 256, PAIRS = 64, ROUNDS = 3, CALLS_BEFORE_TRIAL = 256, TRIAL_MICROSECONDS = 20000 };
enum { SAMPLED_PAIRS = 8 };

static int64_t plain_ticks, fast_ticks, sampled_ticks; /* of PAIRS */
static int64_t next_trial;
static bool is_trying;

/* A part of no arena, with one block. */
static tpi_local trial;
static tpi_site_cell cell;
static tpi_share name;
static tpi_header header;

/* With the loads that the gate takes. */
TPI_INLINE bool is_shut(const tpi_local *local) {
    return TPI_LOAD(tpi_locals.latest) == NULL || TPI_LOAD(local->gate) != (uintptr_t)local;
}

/* The trial gives up where alloc.c calls out. */

static void *not_charged(tp_arena *arena, size_t bytes) {
    (void)arena, (void)bytes;
    return NULL;
}

static void *not_in_bin(tpi_local *local, size_t bytes, uint32_t site) {
    (void)local, (void)bytes, (void)site;
    return NULL;
}

static void no_room(tpi_local *local, void *block) {
    (void)local, (void)block;
}

static void *trial_alloc(size_t bytes) {
    return is_shut(&trial) ? NULL : tpi_fast_alloc(&trial, bytes, not_charged, not_in_bin);
}

static void trial_free(void *block) {
    if (!is_shut(&trial) && !tpi_known_to_follow_header(block) && block)
        tpi_fast_free(&trial, block, no_room);
}

static void set_up_trial(uint32_t site) {
    name = (tpi_share){.bytes.depth = BYTES};
    cell = (tpi_site_cell){.share = name, .ready_key = site, .name = &name};
    trial.gate = (uintptr_t)&trial;
    trial.batch.bytes = name.bytes;
    trial.batch.by_key[site % TPI_READY_CELLS] = &cell;
    trial.bins.first[tpi_class_of(BYTES)] = &header + 1;
    trial.bins.room[tpi_class_of(BYTES)] = 0;
}

/* The pointers are volatile so that these are calls, as they are for a program. */
static int64_t time_pairs(void *(*volatile take)(size_t), void (*volatile give)(void *)) {
    int64_t least = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start = tpi_meter_start();
        for (int pair = 0; pair < PAIRS; pair++)
            give(take(BYTES));
        int64_t ticks = tpi_meter_stop(start);
        least = TPI_MIN(least, ticks);
    }
    return TPI_MAX(least, 0);
}

/* A call that is timed alone overlaps no other, and so seems longer. Ours are compared with that.
 */
static int64_t sample_plain_pairs(void *(*volatile take)(size_t), void (*volatile give)(void *)) {
    int64_t least = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t ticks = 0;
        for (int pair = 0; pair < SAMPLED_PAIRS; pair++) {
            int64_t start = tpi_meter_start();
            void *block = take(BYTES);
            ticks += tpi_meter_stop(start);
            start = tpi_meter_start();
            give(block);
            ticks += tpi_meter_stop(start);
        }
        least = TPI_MIN(least, ticks);
    }
    return TPI_MAX(least * (PAIRS / SAMPLED_PAIRS), TPI_LOAD(plain_ticks));
}

static void try_out_if_due(void) {
    int64_t now = tpi_clock_now();
    uint32_t site = 0;
    if (now < TPI_LOAD(next_trial) || tpi_own_cost.meter.calls < CALLS_BEFORE_TRIAL ||
        tpi_was_interrupted() || !tpi_site_number_now(&site) ||
        __atomic_exchange_n(&is_trying, true, __ATOMIC_ACQUIRE))
        return;
    int error = errno;
    TPI_STORE(next_trial, now + TRIAL_MICROSECONDS * tpi_clock_ticks_per_microsecond());
    set_up_trial(site);
    int64_t fast = time_pairs(trial_alloc, trial_free);
    if (cell.frees == ROUNDS * PAIRS)
        TPI_STORE(fast_ticks, fast);
    TPI_ASIDE(TPI_STORE(plain_ticks, time_pairs(malloc, free)));
    TPI_ASIDE(TPI_STORE(sampled_ticks, sample_plain_pairs(malloc, free)));
    errno = error;
    TPI_PUBLISH(is_trying, false);
}

void tpi_arena_add_sample(int64_t ticks, int plain_calls) {
    tpi_meter_add(&tpi_own_cost.meter, ticks - plain_calls * TPI_LOAD(sampled_ticks) / (2 * PAIRS),
                  plain_calls ? LONGEST_MICROSECONDS : TPI_METER_LONGEST);
    if (plain_calls)
        try_out_if_due();
}

void tpi_arena_charge_fast_pairs(int pairs) {
    int64_t beyond = TPI_LOAD(fast_ticks) - TPI_LOAD(plain_ticks);
    if (beyond > 0)
        tpi_meter_charge(pairs * beyond / PAIRS);
}
