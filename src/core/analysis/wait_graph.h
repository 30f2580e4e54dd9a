/* Who waits for whom, among the ranks of a job that may be hung.
 *
 * A collective waits for every member that has yet to enter it. An edge for each of those would
 * make the graph quadratic, so a communicator has a chain of *hubs*, in the order of its members'
 * counts of collectives. Hub 3 leads to member 3 and to hub 2, and so to the four that are furthest
 * behind. A rank in collective 12 points at the last hub whose member has entered fewer. */
#ifndef TPI_ANALYSIS_WAIT_GRAPH_H
#define TPI_ANALYSIS_WAIT_GRAPH_H

#include "core/profile/profile.h"

typedef enum tpi_standing {
    TPI_STANDS_FOR_OTHERS, /* a hub */
    TPI_STANDS_MOVING,
    TPI_STANDS_SILENT,  /* it has no stance, or only an old one */
    TPI_STANDS_OUTSIDE, /* still, in its own code */
    TPI_STANDS_WAITING  /* still, in MPI or at a meeting */
} tpi_standing;

typedef struct tpi_wait_node {
    const tpi_stance *stance; /* NULL if it is no rank's */
    tpi_standing standing;
    size_t edges[2]; /* the first of those that leave it, and that come to it; or TPI_NONE */
} tpi_wait_node;

/* The ranks that have stances are the first nodes, in order. Next is one for all that have none. */
typedef struct tpi_wait_graph {
    tpi_pool *pool;
    tpi_wait_node *nodes;
    size_t node_count, ranks;
    uint64_t job_ranks;
    bool is_from_files; /* which may be fewer than the ranks saved */

    struct tpi_wait_edge *edges;
    size_t edge_count;
    struct tpi_wait_member *members;
    size_t member_count;
    tpi_index seats, first_members;
} tpi_wait_graph;

/* A rank counts as still after `seconds`. With `ignores_absent`, nothing is known of the ranks that
 * have no stance. False if memory ran out. Release it either way. */
bool tpi_wait_graph_build(tpi_wait_graph *graph, const tpi_hangs *hangs, double seconds,
                          bool ignores_absent);
void tpi_wait_graph_release(tpi_wait_graph *graph);

/* Also marks whatever the marked nodes wait for, at any remove; or whatever waits for them. */
typedef enum tpi_wait_way { TPI_TO_AWAITED, TPI_TO_WAITERS } tpi_wait_way;
void tpi_wait_graph_spread(const tpi_wait_graph *graph, bool *marks, tpi_wait_way way);

static inline bool tpi_pending_is(const tpi_pending *pending, const char *kind) {
    return __builtin_strcmp(pending->kind, kind) == 0;
}

static inline bool tpi_pending_is_message(const tpi_pending *pending) {
    return tpi_pending_is(pending, TPI_PENDING_RECEIVE) ||
           tpi_pending_is(pending, TPI_PENDING_SEND);
}

/* These are about something that is pending on the rank of `node`. */

/* NULL if the rank does not know that communicator. */
const tpi_membership *tpi_wait_membership(const tpi_wait_graph *graph, size_t node,
                                          const tpi_pending *pending);
/* The node of its peer or root; TPI_NONE for any rank, and for one that has no stance. */
size_t tpi_wait_peer(const tpi_wait_graph *graph, size_t node, const tpi_pending *pending);
/* That peer's rank in the job; -1 for any rank, and where it is not known. */
int tpi_wait_peer_rank(const tpi_wait_graph *graph, size_t node, const tpi_pending *pending);

#endif
