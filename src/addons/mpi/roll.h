/* The roll call finds which ranks of MPI_COMM_WORLD are profiled, with no message on a
 * communicator. All ranks of the team that it gives are inside MPI_Init, and get the same team. */
#ifndef TPI_MPI_ROLL_H
#define TPI_MPI_ROLL_H

#include <stdbool.h>

typedef enum tpi_roll_outcome {
    TPI_ROLL_ALONE,
    TPI_ROLL_TEAM,
    TPI_ROLL_UNASKED /* a linked program, whose ranks are taken to have the library */
} tpi_roll_outcome;

typedef struct tpi_roll {
    tpi_roll_outcome outcome;
    const int *members; /* rising, and valid until tpi_roll_close; NULL if all ranks are */
    int count;
    const char *why_alone; /* on the ranks that should say so */
} tpi_roll;

/* Before MPI_Init, right after it, and when the team has formed or MPI_Init has failed. */
void tpi_roll_open(void);
tpi_roll tpi_roll_call(int rank, int ranks, bool is_linked);
void tpi_roll_close(void);

#endif
