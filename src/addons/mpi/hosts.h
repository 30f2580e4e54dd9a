/* How the heads of several crews agree on one team, at the board.
 *
 * One head, the *chair*, decides, and every note has one writer. The chair puts up "open". A head
 * that sees it *promises* its ranks, and from then on waits without a limit. The chair puts up
 * "team", which has only ranks that were promised, and takes "open" down when that team has formed.
 * So a rank is either told that it is in the team, or is not in it. The clock decides only how long
 * the chair waits for promises, and a head for a chair: it can leave a rank out, but never hang
 * one.
 *
 * A head goes by the lowest rank of its crew. */
#ifndef TPI_MPI_HOSTS_H
#define TPI_MPI_HOSTS_H

#include <stdbool.h>

typedef enum tpi_accord {
    TPI_ACCORD_NO_BOARD, /* it takes no note, and nothing was promised */
    TPI_ACCORD_NONE,     /* this crew is in no team */
    TPI_ACCORD_TEAM
} tpi_accord;

/* `present` has a byte for each rank: first the crew, and then the team. A team of only some ranks
 * needs a board that `all_see`, or there might be two. The board must stay open until it has
 * formed. */
tpi_accord tpi_hosts_agree(char *present, int ranks, bool all_see);
/* For a team of only some ranks: false if the job has had one. */
bool tpi_hosts_claim(void);

#endif
