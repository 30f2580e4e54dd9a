/* Which timers get a row, and which share one. */
#ifndef TPI_ANALYSIS_DIGEST_H
#define TPI_ANALYSIS_DIGEST_H

#include "core/analysis/sheet.h"

typedef struct tpi_digest {
    const tpi_branch *branches; /* one for each timer */
    tpi_outline outline;        /* of an indent, only the depth is right */
    double crowded_at;          /* these two are as in a sheet */
    tpi_ranking left_out;
} tpi_digest;

/* Of the tree; with `flat`, of that table. */
tpi_digest tpi_digest_timers(tpi_analysis *a, const tpi_flat *flat);

#endif
