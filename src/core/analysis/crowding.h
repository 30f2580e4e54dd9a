/* The finding that a job's own busy threads outnumber their CPUs. */
#ifndef TPI_ANALYSIS_CROWDING_H
#define TPI_ANALYSIS_CROWDING_H

#include "core/analysis/inquiry.h"

void tpi_find_crowding(tpi_inquiry *inquiry);

/* Of the job's busy threads, whoever kept them waiting. */
typedef struct tpi_queues {
    uint64_t threads;
    double seconds; /* for which the mean one was queued */
    double per_cpu; /* seconds queued for each that they ran */
} tpi_queues;

tpi_queues tpi_queues_of(const tpi_profile *profile);

#endif
