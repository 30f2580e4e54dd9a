/* What a shared AMReX holds in its pools, and what its device has. */
#ifndef TPI_PRELOAD_AMREX_MEMORY_H
#define TPI_PRELOAD_AMREX_MEMORY_H

#include "addons/preload/amrex_library.h"

/* Tells the run. Only on AMReX's main thread, while it has its arenas. */
void tpi_amrex_ask_of_memory(const tpi_amrex *amrex);

#endif
