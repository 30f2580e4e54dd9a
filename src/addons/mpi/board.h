/* The *board* is where hosts leave each other short notes: the launcher's name service, or a folder
 * that they share. A note has a name and a number, and is never changed. */
#ifndef TPI_MPI_BOARD_H
#define TPI_MPI_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* With its terminator. A note is made of letters, digits and dots. */
enum { TPI_NOTE_BYTES = 201 };

/* The name service if `folder` is NULL. Both are for the inside of MPI_Init. */
void tpi_board_open(uint64_t job_key, const char *folder);
/* Takes down the notes that this rank has put up, but for those that `stay` until the job ends. */
void tpi_board_close(void);

bool tpi_board_put(const char *name, int number, const char *note, bool stays);
bool tpi_board_get(const char *name, int number, char note[TPI_NOTE_BYTES]);
/* Sleeps, and lets MPI work: another rank may need that to get out of its MPI_Init. */
void tpi_board_idle(long microseconds);

#endif
