#include "addons/mpi/control.h"

bool tpi_mpi_paused;
TPI_THREAD_LOCAL const tpi_mark *tpi_file_call;

/* Level 2 asks to flush buffers, and we have none. The others are each profiler's own. */
void tpi_mpi_control(int level) {
    if (level == 0 || level == 1)
        TPI_STORE(tpi_mpi_paused, level == 0);
}

/* An error handler may have left the call by a throw or a jump. */
TPI_COLD bool tpi_file_call_is_under_way(void) {
    if (!tpi_call_is_under_way(tpi_file_call, TPI_NEW_MARK()))
        tpi_file_call = NULL;
    return tpi_file_call;
}
