/* The finding `memory_growth`. */
#ifndef TPI_ANALYSIS_GROWTH_H
#define TPI_ANALYSIS_GROWTH_H

#include "core/analysis/inquiry.h"

void tpi_find_memory_growth(tpi_inquiry *inquiry);

#endif
