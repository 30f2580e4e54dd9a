/* The findings `slowdown` and `slow_step`. */
#ifndef TPI_ANALYSIS_DRIFT_H
#define TPI_ANALYSIS_DRIFT_H

#include "core/analysis/inquiry.h"

void tpi_find_slowdown(tpi_inquiry *inquiry);
void tpi_find_slow_steps(tpi_inquiry *inquiry);

#endif
