/* How the watchdogs of a job's ranks talk without MPI: through a folder that they share.
 *
 * A rank that has been still for too long puts up the *notice*, a symbolic link that only one can
 * make. It is the *judge* of that *round*. Every rank that sees the notice adds its stance to its
 * host's file, and the judge alone reads those. It then takes the notice down, or changes it to say
 * that the verdict is out. Only the watcher calls these, unless they say otherwise. */
#ifndef TPI_RUN_LIAISON_H
#define TPI_RUN_LIAISON_H

#include "core/profile/profile.h"

typedef struct tpi_notice {
    uint64_t round; /* milliseconds since 1970; 0 if there is no notice */
    bool has_verdict;
    int blamed; /* a rank, or -1 */
} tpi_notice;

/* Before the watcher looks, with the turn. It makes no file. */
void tpi_liaison_prepare(void);
const char *tpi_liaison_folder(void);

/* It clears away one that an earlier job has left. */
tpi_notice tpi_liaison_read(void);
/* Gives 0 if the caller is now the judge of `*round`, or an errno value: EEXIST if another is. */
int tpi_liaison_ask(uint64_t *round);
/* False if it should be tried again. */
bool tpi_liaison_answer(uint64_t round, const tpi_stance *stance);
/* `into` must have no stances yet. */
void tpi_liaison_collect(uint64_t round, tpi_profile *into);
void tpi_liaison_tell(tpi_notice notice);
/* Removes what is left of that round. */
void tpi_liaison_clear(uint64_t round);
/* The same, if this process is a judge. Any thread may call it, also in a signal handler. */
void tpi_liaison_leave(void);

#endif
