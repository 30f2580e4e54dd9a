/* The findings on time in the kernel: in reading and writing, and in page faults or other calls. */
#ifndef TPI_ANALYSIS_KERNEL_H
#define TPI_ANALYSIS_KERNEL_H

#include "core/analysis/inquiry.h"

void tpi_find_kernel_time(tpi_inquiry *inquiry);

#endif
