#include "base/clock.h"
#include "support/run.h"

#include <stdlib.h>

TEST(the_counter_is_trusted_unless_the_kernel_has_dropped_it) {
    ck_assert(tpi_kernel_trusts_counter("absent"));
    write_file("stable", "kvm-clock tsc arch_sys_counter \n");
    ck_assert(tpi_kernel_trusts_counter("stable"));
    write_file("dropped", "hpet hyperv_clocksource_tsc_page tsc-early acpi_pm \n");
    ck_assert(!tpi_kernel_trusts_counter("dropped"));
}

TEST_REPEATED(the_environment_can_choose_the_clock, 2) {
    setenv("TINYPROF_CLOCK", _i ? "counter" : "system", 1);
    tpi_clock_init();
    ck_assert_int_eq(tpi_clock_is_counter, _i && tpi_counter() > 0);
}

TEST(an_unknown_clock_gets_a_warning) {
    capture_stderr();
    setenv("TINYPROF_CLOCK", "sundial", 1);
    start_run("");
    assert_contains(captured_stderr(), "TINYPROF_CLOCK is ignored");
}
