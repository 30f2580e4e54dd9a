/* What the sums over OpenMP's regions say. */
#ifndef TPI_ANALYSIS_THREADS_H
#define TPI_ANALYSIS_THREADS_H

#include "core/analysis/inquiry.h"

/* Gives each timer its `thread_imbalance` and the run its `efficiency.threads`, and finds
 * TPI_THREAD_IMBALANCE. It comes after the efficiency over ranks. */
void tpi_inquire_threads(tpi_inquiry *inquiry);

#endif
