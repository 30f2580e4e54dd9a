#include "base/clock.h"

#include "base/usage.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { FAKE_ORIGIN = 1 << 30 };

typedef struct two_clocks {
    int64_t ticks, nanoseconds;
} two_clocks;

bool tpi_clock_is_counter;
static bool wish_is_unknown;
static two_clocks origin;
static int64_t fake_now; /* 0 while the clock is real */

double tpi_seconds_since_1970(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int64_t tpi_monotonic_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t tpi_clock_slow(void) {
    int64_t fake = TPI_LOAD(fake_now);
    return fake ? fake : tpi_monotonic_nanoseconds();
}

#if defined(__x86_64__)
#define COUNTER_NAME "tsc"
#define KERNEL_NAME "tsc"

/* A guess: the TSC's rate can only be measured. */
static int64_t counter_hertz(void) {
    return 2500000000;
}

static bool counter_is_invariant(void) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return __get_cpuid(0x80000007, &a, &b, &c, &d) && (d & 1U << 8);
}
#else
#define COUNTER_NAME "cntvct"
#define KERNEL_NAME "arch_sys_counter"

static int64_t counter_hertz(void) {
    int64_t hertz = 0;
#if defined(__aarch64__)
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(hertz));
#endif
    return hertz;
}

static bool counter_is_invariant(void) {
    return counter_hertz() > 0;
}
#endif

/* The tightest of a few tries, since any one may be interrupted. */
static two_clocks read_both(void) {
    two_clocks best = {0, 0};
    int64_t narrowest = INT64_MAX;
    for (int i = 0; i < 5; i++) {
        int64_t before = tpi_clock_now();
        int64_t nanoseconds = tpi_monotonic_nanoseconds();
        int64_t width = tpi_clock_now() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (two_clocks){before + width / 2, nanoseconds};
        }
    }
    return best;
}

/* The kernel compares the cores' counters with each other and with another clock, and drops one
 * that fails from its list. Where there is no list, as in some containers, the CPU's word stands.
 */
bool tpi_kernel_trusts_counter(const char *list_path) {
    char list[4096] = " ";
    return !tpi_kernel_file(list_path, list + 1, sizeof list - 1) ||
           strstr(list, " " KERNEL_NAME " ");
}

static bool wants_counter(void) {
    const char *wish = getenv("TINYPROF_CLOCK");
    bool is_counter = wish && strcmp(wish, "counter") == 0;
    if (is_counter || (wish && strcmp(wish, "system") == 0))
        return is_counter;
    wish_is_unknown = wish && *wish && strcmp(wish, "auto") != 0;
    return counter_is_invariant() &&
           tpi_kernel_trusts_counter(
               "/sys/devices/system/clocksource/clocksource0/available_clocksource");
}

static void choose(void) {
    int saved = errno;
    tpi_clock_is_counter = wants_counter() && tpi_counter() > 0;
    errno = saved;
    origin = read_both();
}

void tpi_clock_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
}

bool tpi_clock_wish_is_unknown(void) {
    return wish_is_unknown;
}

const char *tpi_clock_name(void) {
    return tpi_clock_is_counter ? COUNTER_NAME : "clock_gettime";
}

int64_t tpi_clock_origin(void) {
    return origin.ticks;
}

double tpi_clock_tick_seconds(double shortest) {
    if (!tpi_clock_is_counter)
        return 1e-9;
    two_clocks now;
    do
        now = read_both();
    while ((double)(now.nanoseconds - origin.nanoseconds) < shortest * 1e9);
    return 1e-9 * (double)(now.nanoseconds - origin.nanoseconds) /
           (double)TPI_MAX(now.ticks - origin.ticks, 1);
}

int64_t tpi_clock_ticks_per_microsecond(void) {
    return tpi_clock_is_counter ? TPI_MAX(counter_hertz() / 1000000, 1) : 1000;
}

void tpi_clock_fake_advance(int64_t nanoseconds) {
    if (!TPI_LOAD(fake_now)) {
        tpi_clock_init();
        tpi_clock_is_counter = false;
        origin.ticks = FAKE_ORIGIN;
        nanoseconds += FAKE_ORIGIN;
    }
    __atomic_add_fetch(&fake_now, nanoseconds, __ATOMIC_RELAXED);
}
