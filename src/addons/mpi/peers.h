/* Counts this rank's messages by their receiver, and each operation's bytes by their size. The
 * tables are static, and only the pages of the peers and operations in use are ever written. */
#ifndef TPI_MPI_PEERS_H
#define TPI_MPI_PEERS_H

#include "addons/mpi/registry.h"

/* A *receiver* is a rank of MPI_COMM_WORLD, or one of these. */
enum { TPI_NO_RECEIVER = -1, TPI_IN_OTHER_WORLD = -2 };

/* Sets `count` numbers aside for the members of a new group, and gives the first. */
uint64_t tpi_number_members(int count);
/* `peer` is negative for MPI_PROC_NULL. It may ask MPI, so the call must have succeeded. */
int tpi_receiver_of(const tpi_comm *record, int peer);

/* No bytes count as nothing. */
void tpi_count_size(int operation, uint64_t bytes);
/* Counts its size too, even if it is empty. With no receiver, it is like tpi_count_size. */
void tpi_count_message(int operation, int receiver, uint64_t bytes);

/* From now on, snapshots give the ranks of `comm`. */
void tpi_peers_set_job(MPI_Comm comm);
void tpi_peers_reset(void);
/* Safe in a signal handler. A failure marks the profile's pool. */
void tpi_peers_capture(tpi_profile *profile);

#endif
