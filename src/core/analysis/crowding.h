/* The finding that a job's own busy threads outnumber their CPUs. */
#ifndef TPI_ANALYSIS_CROWDING_H
#define TPI_ANALYSIS_CROWDING_H

#include "core/analysis/inquiry.h"

void tpi_find_crowding(tpi_inquiry *inquiry);

#endif
