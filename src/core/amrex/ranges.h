/* In a GPU build AMReX's own profiler makes each timer an NVTX or ROCTX range. So do the adapters.
 */
#ifndef TPI_AMREX_RANGES_H
#define TPI_AMREX_RANGES_H

#include "tinyprof/amrex_run.h"

/* `host` must stay as it is from one to the other. */
void tpi_amrex_ranges_start(tp_private_amrex_host *host);
void tpi_amrex_ranges_stop(tp_private_amrex_host *host);

#endif
