/* The findings `imbalance` and `communication`: why ranks spend time in MPI. */
#ifndef TPI_ANALYSIS_WAITING_H
#define TPI_ANALYSIS_WAITING_H

#include "core/analysis/inquiry.h"

/* After tpi_derive_imbalance. */
void tpi_find_waiting(tpi_inquiry *inquiry);

#endif
