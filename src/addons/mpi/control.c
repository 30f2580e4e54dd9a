#include "addons/mpi/control.h"

bool tpi_mpi_paused;

void tpi_mpi_control(int level) {
    if (level == 0 || level == 1)
        TPI_STORE(tpi_mpi_paused, level == 0);
}
