/* Timers that belong to no thread's stack, such as Kokkos's sections. They are booked as the work
 * of one thread that has ended. */
#include "base/clock.h"
#include "core/run/run.h"
#include "core/timer/tree.h"

void tpi_section_add(const char *name, int64_t since) {
    int64_t now = tpi_clock_now();
    tpi_name *known = TPI_ACQUIRE(tpi_run.measuring) ? tpi_name_intern(name) : NULL;
    tp_path *path = known ? tpi_path_child(&tpi_top, known, false) : NULL;
    if (!path)
        return;
    tpi_lock_take(&tpi_tree_lock);
    int64_t total = path->ended.inclusive.max + TPI_MAX(now - TPI_MAX(since, tpi_run.start), 0);
    path->ended = (tpi_tally){
        .calls = path->ended.calls + 1, .threads = 1, .inclusive = {total, total, (double)total}};
    tpi_lock_drop(&tpi_tree_lock);
}
