/* Three readings, each dearer than the last, and taken only if the last leaves a doubt. The CPU
 * clock says whether the thread was away. If it never slept, all of that was a stall. If it did,
 * the scheduler says how long it stood in the queue. */
#include "core/timer/stall.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/usage.h"

#include <sys/resource.h>

enum { PERIOD_MICROSECONDS = 250, CREDIT = 64 };
/* In nanoseconds. After a long wait, even the dearest reading costs nothing much. */
enum { SHORTEST_ABSENCE = 20000, LONG_WAIT = 5000000 };

static int64_t (*fake)(void);
static TPI_THREAD_LOCAL char this_thread;

void tpi_stalls_fake(int64_t (*stalled)(void)) {
    fake = stalled;
}

/* 0 if it is not known. */
static int64_t read_queued(void) {
    int64_t queued = tpi_usage_queued_nanoseconds(0);
    return TPI_MAX(queued, 0);
}

static long read_sleeps(void) {
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : 0;
}

/* Gives the stalled ticks since the last reading. Work began at `since`, or is about to. */
static int64_t read_stalls(tpi_stalls *stalls, int64_t since, int64_t now) {
    int64_t cpu = tpi_thread_cpu_nanoseconds(), wall = tpi_monotonic_nanoseconds();
    int64_t ticks = now - stalls->read_at, passed = wall - stalls->wall;
    int64_t away = TPI_MIN(passed - (cpu - stalls->cpu), passed), stalled = away;
    stalls->read_at = now;
    stalls->wall = wall;
    stalls->cpu = cpu;
    if (away < SHORTEST_ABSENCE)
        return 0;
    long sleeps = read_sleeps();
    if (sleeps == stalls->sleeps) {
        stalls->queued += away;
        return tpi_part_of(ticks, away, passed);
    }
    stalls->sleeps = sleeps;
    /* Sleep in the wait before the work needs no look at the queue, and a little is not worth one.
     */
    int64_t at_work = tpi_part_of(passed, now - since, ticks);
    bool slept_at_work = away > passed - at_work + at_work / 50 + SHORTEST_ABSENCE;
    if (!slept_at_work && !stalls->credit && away < LONG_WAIT)
        return 0;
    stalls->credit = slept_at_work ? CREDIT : TPI_MAX(stalls->credit - 1, 0);
    int64_t queued = read_queued();
    stalled = TPI_MIN(stalled, queued - stalls->queued);
    stalls->queued = queued;
    return tpi_part_of(ticks, TPI_MAX(stalled, 0), passed);
}

static bool is_long(int64_t ticks) {
    return ticks > PERIOD_MICROSECONDS * tpi_clock_ticks_per_microsecond();
}

int64_t tpi_stalls_start(tpi_stalls *stalls, int64_t now) {
    if (fake || (stalls->thread == &this_thread && !is_long(now - stalls->read_at)))
        return now;
    if (stalls->thread == &this_thread) {
        read_stalls(stalls, now, now);
    } else {
        *stalls = (tpi_stalls){&this_thread, .queued = read_queued(), .sleeps = read_sleeps()};
        stalls->cpu = tpi_thread_cpu_nanoseconds();
        stalls->wall = tpi_monotonic_nanoseconds();
    }
    return stalls->read_at = tpi_clock_now();
}

int64_t tpi_stalls_stop(tpi_stalls *stalls, int64_t since, int64_t now) {
    int64_t stalled = fake ? fake() : is_long(now - since) ? read_stalls(stalls, since, now) : 0;
    return TPI_MIN(stalled, now - since);
}
