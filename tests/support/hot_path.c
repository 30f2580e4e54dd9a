/* The timers' hot path, compiled again with the clock that tests can move in place of the CPU's
 * counter. The linker then takes this copy, and leaves the library's. */
#include "base/clock.h"
#include "core/timer/reading.c" // NOLINT(bugprone-suspicious-include)
#include "core/timer/record.c"  // NOLINT(bugprone-suspicious-include)

int64_t tests_counter(void) {
    return tpi_clock_now();
}
