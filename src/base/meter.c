#include "base/meter.h"

#include "base/clock.h"
#include "base/hash.h"

/* The first calls are not like the later ones, so each sample stands for at most an eighth of the
 * calls before it. */
enum { LONGEST_GAP = 1024, CALLS_PER_GAP = 8 };

TPI_THREAD_LOCAL struct tpi_own_cost tpi_own_cost;

static bool is_paused;
static uint32_t resets;
static int64_t most_ticks, watcher_nanoseconds;

TPI_INLINE void finish_instructions(void) {
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
}

/* A bare read of the counter overlaps the work on both sides of it. */
TPI_INLINE int64_t read_in_order(void) {
    finish_instructions();
    int64_t now = tpi_clock_now();
    finish_instructions();
    return now;
}

int64_t tpi_meter_start(void) {
    tpi_own_cost.is_timing = true;
    tpi_own_cost.set_aside = 0;
    int64_t first = read_in_order(), second = read_in_order();
    return second + (second - first);
}

int64_t tpi_meter_stop(int64_t start) {
    int64_t now = read_in_order();
    tpi_own_cost.is_timing = false;
    return now - start - tpi_own_cost.set_aside;
}

int64_t tpi_meter_leave(void) {
    int64_t first = read_in_order(), second = read_in_order();
    return first - (second - first);
}

void tpi_meter_return(int64_t left_at) {
    tpi_own_cost.set_aside += read_in_order() - left_at;
}

void tpi_meter_add(tpi_meter *meter, int64_t ticks, int microseconds) {
    int64_t longest = microseconds * tpi_clock_ticks_per_microsecond(), calls = meter->gap + 1;
    if (ticks <= longest && ticks >= -longest)
        tpi_meter_charge(ticks * calls);
    meter->calls = (uint16_t)TPI_MIN(meter->calls + calls, LONGEST_GAP * CALLS_PER_GAP);
    /* At random, so as not to fall in with a period of the program's. */
    uint64_t dice = tpi_hash_word((uint64_t)tpi_clock_now() + (uint64_t)calls) >> 32;
    meter->left = meter->gap = (uint16_t)(dice % (meter->calls / CALLS_PER_GAP + 1U));
}

void tpi_meter_charge(int64_t ticks) {
    if (TPI_LOAD(is_paused))
        return;
    uint32_t now = TPI_LOAD(resets);
    int64_t own = ticks + (tpi_own_cost.resets == now ? tpi_own_cost.ticks : 0);
    tpi_own_cost.resets = now;
    tpi_own_cost.ticks = own;
    int64_t most = TPI_LOAD(most_ticks);
    while (own > most && !__atomic_compare_exchange_n(&most_ticks, &most, own, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

void tpi_meter_charge_watcher(int64_t nanoseconds) {
    if (!TPI_LOAD(is_paused))
        __atomic_add_fetch(&watcher_nanoseconds, nanoseconds, __ATOMIC_RELAXED);
}

void tpi_meter_pause(bool paused) {
    TPI_STORE(is_paused, paused);
}

void tpi_meter_reset(void) {
    TPI_BUMP(resets, 1);
    TPI_STORE(most_ticks, 0);
    TPI_STORE(watcher_nanoseconds, 0);
}

double tpi_meter_seconds(double tick_seconds) {
    return (double)TPI_LOAD(most_ticks) * tick_seconds +
           1e-9 * (double)TPI_LOAD(watcher_nanoseconds);
}
