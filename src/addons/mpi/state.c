#include "addons/mpi/state.h"

const tpi_core *tpi_mpi_core;
int tpi_world_size;
bool tpi_mpi_threaded;
int tpi_monitor;

tp_status tpi_mpi_fail(tp_status status, const char *message) {
    if (tpi_mpi_core)
        tpi_mpi_core->set_error("%s", message);
    return status;
}
