/* What the program that started this rank tells of its job, without a word to another rank. */
#ifndef TPI_MPI_LAUNCHER_H
#define TPI_MPI_LAUNCHER_H

#include <stdbool.h>
#include <stdint.h>

/* The same on this host's ranks of one job, and on no other process of this host. 0 under an
 * unknown launcher. It may be asked for before MPI_Init. */
uint64_t tpi_launcher_host_key(void);
/* The same on all ranks of one job, and in no other job, or 0. Only while MPI runs, and no other
 * thread can be in it. */
uint64_t tpi_launcher_job_key(void);
/* Whether all of the job's ranks are here, and none leaves MPI_Init before all have entered it. */
bool tpi_launcher_uses_one_host(int ranks);
/* Whether it is known to answer MPI_Publish_name and MPI_Lookup_name at once. */
bool tpi_launcher_serves_names(void);

#endif
