/* The verdict on a run that makes no progress, from its ranks' stances. Safe in a signal handler.
 */
#ifndef TPI_ANALYSIS_HANG_H
#define TPI_ANALYSIS_HANG_H

#include "core/analysis/inquiry.h"

/* What a verdict's text starts with, before its seconds. */
#define TPI_NO_PROGRESS "No progress for "

typedef struct tpi_hang_case {
    bool is_live; /* it can be tried again, so it waits for ranks that are coming to a halt */
    /* Only one node's ranks could be heard. Unless rank 0 is among them, only a cause that lies
     * there gives a verdict. */
    bool is_one_node;
} tpi_hang_case;

/* `text` is NULL if the run is not hung. Else it has a few lines, in the profile's pool, and leaves
 * out how long the hang has lasted. `is_sure` is false if the cause may lie with unheard ranks. */
tpi_hang tpi_judge_hang(tpi_profile *profile, tpi_hang_case what, bool *is_sure);

/* Adds a finding for such a verdict, and for each stall that the run has got over. */
void tpi_find_hangs(tpi_inquiry *inquiry);
/* After the inquiry into waiting: drops the losses that are mostly those stalls themselves. */
void tpi_drop_echoes_of_hangs(tpi_inquiry *inquiry);

#endif
