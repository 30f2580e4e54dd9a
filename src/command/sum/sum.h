/* report --sum: the consecutive jobs of a restarted run, as one run. */
#ifndef TPI_SUM_SUM_H
#define TPI_SUM_SUM_H

#include "core/profile/profile.h"

/* The label that says how many jobs a sum has. */
#define TPI_JOBS_LABEL "summed jobs"
/* A sum's run_id is those of its jobs, with this between them. */
#define TPI_BETWEEN_IDS "+"

/* `jobs` are in order, analysed, and all from logs or none. They are changed, and the sum borrows
 * from them. False if memory ran out. */
bool tpi_sum_jobs(tpi_profile *jobs, size_t count, tpi_profile *sum);

#endif
