/* Asking MPI about a communicator, and giving it an id. Every handle here is known to be valid.
 *
 * Its ranks all reach the same id without talking, so a rank whose monitor is off holds up nobody.
 * "world.3@4" is the third that was made from "world", and the part that the world's rank 4 leads.
 */
#ifndef TPI_MPI_DESCRIBE_H
#define TPI_MPI_DESCRIBE_H

#include "addons/mpi/registry.h"

typedef enum tpi_making {
    TPI_MADE_COPY, /* like its parent, and maybe not ready to be asked */
    TPI_MADE_PART, /* by all of its parent's ranks, so they agree on how many came before */
    TPI_MADE_GROUP /* by its own ranks, who count those with the same members instead */
} tpi_making;

/* Adds MPI_COMM_WORLD and MPI_COMM_SELF, unless they are there. */
void tpi_comms_predefined(int64_t resident_change);
/* `handle` may be MPI_COMM_NULL. */
void tpi_comm_made(tpi_comm *parent, MPI_Comm handle, tpi_making how, const char *made_by,
                   int64_t resident_before);
/* For one whose making was not seen. Never NULL. */
tpi_comm *tpi_comm_adopt(MPI_Comm handle);
void tpi_comm_renamed(tpi_comm *record, MPI_Comm handle);

/* Those that `rank` sends to in a topology, in the order of a neighbour collective's blocks. Free
 * them. NULL if there are none, or memory ran out. */
int *tpi_neighbors(MPI_Comm handle, int rank, int *count);

/* Cheaper than tpi_process_resident. It leaves errno alone. */
int64_t tpi_resident_bytes(void);

#endif
