#include "base/lock.h"
#include "base/process.h"
#include "base/watcher.h"
#include "support/run.h"

static bool has_worked;

static int64_t work(void) {
    while (tpi_thread_cpu_nanoseconds() < 20000000)
        continue;
    TPI_PUBLISH(has_worked, true);
    return 1000000000;
}

TEST(a_busy_watcher_is_no_thread_of_the_program) {
    ck_assert_int_eq(start_run(""), TP_OK);
    ck_assert_int_eq(tpi_watcher_add(TPI_WATCH_CHECKPOINTS, work, 0), 0);
    while (!TPI_ACQUIRE(has_worked))
        tpi_sleep_microseconds(5000);
    const tpi_cpu_sets *sets = &snapshot()->cpu_sets;
    tpi_watcher_remove(TPI_WATCH_CHECKPOINTS);
    ck_assert_uint_eq(sets->count, 1);
    ck_assert_uint_eq(sets->rows->busy_threads, sets->rows->ranks);
}
