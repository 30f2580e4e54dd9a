#include "addons/mpi/control.h"

unsigned tpi_mpi_paused;
TPI_THREAD_LOCAL const tpi_mark *tpi_file_call;

void tpi_mpi_pause(unsigned reason, bool paused) {
    if (paused)
        __atomic_or_fetch(&tpi_mpi_paused, reason, __ATOMIC_RELAXED);
    else
        __atomic_and_fetch(&tpi_mpi_paused, ~reason, __ATOMIC_RELAXED);
}

/* Level 2 asks to flush buffers, and we have none. The others are each profiler's own. */
void tpi_mpi_control(int level) {
    if (level == 0 || level == 1)
        tpi_mpi_pause(TPI_BY_PCONTROL, level == 0);
}

/* An error handler may have left the call by a throw or a jump. */
TPI_COLD bool tpi_file_call_is_under_way(void) {
    if (!tpi_call_is_under_way(tpi_file_call, TPI_NEW_MARK()))
        tpi_file_call = NULL;
    return tpi_file_call;
}
