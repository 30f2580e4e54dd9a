/* Ranks that have found a mistake, and have no MPI to compare notes with, *huddle*: those of one
 * host meet at a socket, which leaves no file behind. The first to come speaks for all. The others
 * wait for that, since their exit may end the job. Ranks with nothing wrong take no part. */
#ifndef TPI_RUN_HUDDLE_H
#define TPI_RUN_HUDDLE_H

#include "base/chorus.h"

/* Returns when some rank has passed the chorus's messages to `say`, which takes at most a few
 * seconds. Gives whether this rank spoke, and for fewer than all `ranks`. */
bool tpi_huddle(tpi_text *chorus, int rank, int ranks, tpi_chorus_visitor say);

/* Of a job's `ranks`, as far as the launcher tells; else all of them. */
int tpi_ranks_on_host(int ranks);

/* Hydra, MPICH's launcher, ends a job only for the exit of a rank that has greeted it. Otherwise
 * the other ranks wait in MPI_Init for ever. This does nothing under another launcher. */
void tpi_greet_hydra(void);

#endif
