/* What kind of hang a graph shows, and which ranks are to blame. */
#ifndef TPI_ANALYSIS_BLAME_H
#define TPI_ANALYSIS_BLAME_H

#include "core/analysis/wait_graph.h"

typedef enum tpi_hang_kind {
    TPI_HANG_NONE,
    TPI_HANG_CYCLE,
    TPI_HANG_SILENT,
    TPI_HANG_STUCK,     /* in its own code */
    TPI_HANG_UNMATCHED, /* a message whose other side has gone on */
    TPI_HANG_DIFFERENT_COLLECTIVES,
    TPI_HANG_DIFFERENT_COUNTS,
    TPI_HANG_IN_MPI /* nothing tells the ranks apart */
} tpi_hang_kind;

/* A rank, and the one of its pending operations that matters. */
typedef struct tpi_suspect {
    size_t node;
    const tpi_pending *pending; /* may be NULL */
} tpi_suspect;

typedef struct tpi_suspicion {
    tpi_hang_kind kind;
    tpi_suspect *suspects; /* at least one; in order of rank, or around the cycle */
    size_t count;
    bool *is_blamed, *is_held; /* by node; the latter waits, and for no rank that moves */
} tpi_suspicion;

/* If memory runs out, it marks the graph's pool. */
tpi_suspicion tpi_blame_find(const tpi_wait_graph *graph);

/* The operation that says most of a rank's wait, or NULL. One whose peer is marked goes first;
 * `marks` may be NULL. */
const tpi_pending *tpi_chief_pending(const tpi_wait_graph *graph, size_t node, const bool *marks);
/* The thread that is likeliest to hold its rank up, or NULL. */
const tpi_thread_stance *tpi_chief_thread(const tpi_stance *stance);

#endif
