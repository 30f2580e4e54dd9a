/* The clock: the CPU's counter where the CPU and the kernel call it stable, else clock_gettime.
 * Ticks are positive. Everything but tpi_clock_init is safe in a signal handler. */
#ifndef TPI_BASE_CLOCK_H
#define TPI_BASE_CLOCK_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Only meaningful if tpi_clock_is_counter. */
TPI_INLINE int64_t tpi_counter(void) {
#if defined(__x86_64__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

extern TPI_HIDDEN bool tpi_clock_is_counter;

int64_t tpi_clock_slow(void);

TPI_INLINE int64_t tpi_clock_now(void) {
    return TPI_LIKELY(tpi_clock_is_counter) ? tpi_counter() : tpi_clock_slow();
}

/* Chooses the clock, once. */
void tpi_clock_init(void);
/* Whether it ignored the value of TINYPROF_CLOCK. */
bool tpi_clock_wish_is_unknown(void);
/* By the file that lists its usable clock sources. */
bool tpi_kernel_trusts_counter(const char *list_path);
const char *tpi_clock_name(void);
/* No reading is earlier than this. */
int64_t tpi_clock_origin(void);

/* Measured against the system's clock since tpi_clock_init, to about 50 ns in that span. Waits
 * until the span is at least `shortest` seconds. */
double tpi_clock_tick_seconds(double shortest);
/* Right to a factor of two, without waiting. */
int64_t tpi_clock_ticks_per_microsecond(void);

int64_t tpi_monotonic_nanoseconds(void);
double tpi_seconds_since_1970(void);

/* For tests: from now on the clock stands still, and is moved by this call. */
void tpi_clock_fake_advance(int64_t nanoseconds);

#endif
