/* A *crew* is the profiled ranks of one host. They find each other at a socket that has a name but
 * no file, and the first to come is their *head*, which speaks for them in the roll call. */
#ifndef TPI_MPI_CREW_H
#define TPI_MPI_CREW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Older kernels let no more wait at a socket. A host with more ranks has several crews. */
enum { TPI_CREW_RANKS = 128 };

typedef struct tpi_hand {
    int rank, ranks; /* in MPI_COMM_WORLD */
    int is_linked;
    int version;
} tpi_hand;

/* Before MPI_Init, so that the crew is complete after it. It waits for no rank. False if there is
 * no socket: then this rank is a crew of its own. */
bool tpi_crew_open(uint64_t host_key);
bool tpi_crew_is_head(void);

/* The head's calls. This one sets present[rank] for the whole crew, and gives whether all of it is
 * linked. A rank of another release is turned away. */
bool tpi_crew_muster(const tpi_hand *own, char *present);
void tpi_crew_tell(const void *news, size_t bytes);

/* Any other rank's call: reports to the head, and waits for its news. False if it was turned away,
 * and so is in no team. */
bool tpi_crew_report(const tpi_hand *own, void *news, size_t bytes);

/* A rank that closes without having reported is left out. */
void tpi_crew_close(void);

#endif
