#include "core/analysis/blame.h"

#include "base/compiler.h"
#include "base/text.h"

#include <string.h>

enum { KEY_BYTES = 256, THREADS_COMPARED = 256 };

typedef struct hunt {
    const tpi_wait_graph *graph;
    tpi_suspicion blame;
    bool *is_awaited; /* by a rank that is held */
} hunt;

static const tpi_stance *stance_at(const hunt *h, size_t node) {
    return h->graph->nodes[node].stance;
}

static void suspect(hunt *h, size_t node, const tpi_pending *pending) {
    h->blame.suspects[h->blame.count++] = (tpi_suspect){node, pending};
    h->blame.is_blamed[node] = true;
}

/* A small send has usually gone, so a receive says more. */
const tpi_pending *tpi_chief_pending(const tpi_wait_graph *graph, size_t node, const bool *marks) {
    const tpi_stance *stance = graph->nodes[node].stance;
    const tpi_pending *chief = NULL;
    int best = -1;
    for (size_t i = 0; stance && i < stance->pending_count; i++) {
        const tpi_pending *pending = &stance->pending[i];
        bool names_peer = tpi_pending_is_message(pending) && pending->peer >= 0;
        size_t peer = marks && names_peer ? tpi_wait_peer(graph, node, pending) : TPI_NONE;
        bool is_marked = marks && names_peer && marks[peer == TPI_NONE ? graph->ranks : peer];
        int worth = 8 * is_marked + 4 * !pending->unsure + 2 * (pending->number > 0) +
                    tpi_pending_is(pending, TPI_PENDING_RECEIVE);
        if (worth > best) {
            best = worth;
            chief = pending;
        }
    }
    return chief;
}

/* The main thread mostly waits for the others, and those that are alike for the odd one. */
const tpi_thread_stance *tpi_chief_thread(const tpi_stance *stance) {
    const tpi_thread_stance *threads = stance->threads, *chief = NULL;
    size_t count = TPI_MIN(stance->thread_count, (size_t)THREADS_COMPARED), fewest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < count; j++)
            alike += strcmp(threads[i].where, threads[j].where) == 0;
        bool is_in_mpi = strstr(threads[i].where, "MPI_");
        alike = 2 * alike + (threads[i].thread == 0) + 2 * count * is_in_mpi;
        if (alike < fewest) {
            fewest = alike;
            chief = &threads[i];
        }
    }
    return chief;
}

/* The held rank that a message is for or from, or TPI_NONE. */
static size_t held_peer(const hunt *h, size_t node, const tpi_pending *pending, bool only_sure) {
    if (!tpi_pending_is_message(pending) || (only_sure && (pending->unsure || pending->polls)))
        return TPI_NONE;
    size_t peer = tpi_wait_peer(h->graph, node, pending);
    return peer != TPI_NONE && h->blame.is_held[peer] ? peer : TPI_NONE;
}

/* Depth first. `tried` is 0 for a new rank, and else one more than the operations followed. */
static bool find_cycle(hunt *h, bool only_sure) {
    size_t ranks = h->graph->ranks, *path = TPI_NEW(h->graph->pool, size_t, ranks);
    size_t *tried = TPI_NEW(h->graph->pool, size_t, ranks);
    for (size_t start = 0; path && tried && start < ranks; start++) {
        size_t depth = h->blame.is_held[start] && !tried[start];
        if (depth)
            tried[path[0] = start] = 1;
        while (depth) {
            size_t node = path[depth - 1];
            if (tried[node] > stance_at(h, node)->pending_count) {
                tried[node] = TPI_NONE;
                depth--;
                continue;
            }
            size_t peer =
                held_peer(h, node, &stance_at(h, node)->pending[tried[node]++ - 1], only_sure);
            if (peer == TPI_NONE || tried[peer] == TPI_NONE)
                continue;
            if (!tried[peer]) {
                tried[path[depth++] = peer] = 1;
                continue;
            }
            for (size_t i = 0; i < depth; i++)
                if (h->blame.count || path[i] == peer)
                    suspect(h, path[i], &stance_at(h, path[i])->pending[tried[path[i]] - 2]);
            return true;
        }
    }
    return false;
}

/* What tells a rank from others that stand alike. */
static const char *key_of(const hunt *h, size_t node) {
    const tpi_stance *stance = stance_at(h, node);
    const tpi_pending *pending = tpi_chief_pending(h->graph, node, NULL);
    const tpi_thread_stance *thread = NULL;
    char key[KEY_BYTES];
    if (h->graph->nodes[node].standing == TPI_STANDS_OUTSIDE)
        return (thread = tpi_chief_thread(stance)) ? thread->where : "";
    if (*stance->meeting || !pending)
        return stance->meeting;
    tpi_format(key, sizeof key, "%llu %d %s %s", (unsigned long long)pending->number,
               pending->number ? pending->peer : -1, pending->operation, pending->communicator);
    const char *copy = tpi_pool_string(h->graph->pool, key);
    return copy ? copy : "";
}

/* Blames the smallest group of like ranks among the candidates. Of two that are equal, that is the
 * one which the other has gone past. Gives the number of groups. */
static size_t blame_odd_ones(hunt *h, const bool *candidates) {
    size_t ranks = h->graph->ranks, odd = TPI_NONE, groups = 0;
    size_t *firsts = TPI_NEW(h->graph->pool, size_t, ranks);
    size_t *sizes = TPI_NEW(h->graph->pool, size_t, ranks);
    tpi_index index = {0};
    for (size_t node = 0; firsts && sizes && node < ranks; node++) {
        firsts[node] =
            candidates[node] ? tpi_index_add(&index, 0, key_of(h, node), node) : TPI_NONE;
        if (firsts[node] != TPI_NONE)
            groups += !sizes[firsts[node]]++;
    }
    tpi_index_release(&index);
    uint64_t earliest = 0;
    for (size_t node = 0; groups && node < ranks; node++) {
        const tpi_pending *pending = sizes[node] ? tpi_chief_pending(h->graph, node, NULL) : NULL;
        uint64_t number = pending ? pending->number : 0;
        if (sizes[node] && (odd == TPI_NONE || sizes[node] < sizes[odd] ||
                            (sizes[node] == sizes[odd] && number < earliest))) {
            odd = node;
            earliest = number;
        }
    }
    for (size_t node = 0; groups && node < ranks; node++)
        if (firsts[node] == odd)
            suspect(h, node, tpi_chief_pending(h->graph, node, NULL));
    return groups;
}

static const tpi_pending *held_collective(const hunt *h, size_t node) {
    const tpi_pending *chief =
        h->blame.is_held[node] ? tpi_chief_pending(h->graph, node, NULL) : NULL;
    const tpi_membership *own = chief ? tpi_wait_membership(h->graph, node, chief) : NULL;
    return own && own->size > 1 && chief->number ? chief : NULL;
}

/* Ranks whose collective of one number is not the same are wrong, whatever the rest do. */
static bool find_clash(hunt *h, bool *candidates) {
    tpi_index firsts = {0};
    const tpi_pending *clash = NULL;
    for (size_t node = 0; node < h->graph->ranks && !clash; node++) {
        const tpi_pending *own = held_collective(h, node);
        size_t first =
            own ? tpi_index_add(&firsts, own->number, own->communicator, node) : TPI_NONE;
        const tpi_pending *other = first != TPI_NONE ? held_collective(h, first) : NULL;
        if (other && (strcmp(own->operation, other->operation) != 0 || own->peer != other->peer))
            clash = own;
    }
    tpi_index_release(&firsts);
    for (size_t node = 0; clash && node < h->graph->ranks; node++) {
        const tpi_pending *own = held_collective(h, node);
        candidates[node] = own && own->number == clash->number &&
                           strcmp(own->communicator, clash->communicator) == 0;
    }
    return clash && blame_odd_ones(h, candidates);
}

static bool stands(const hunt *h, size_t node, tpi_standing standing) {
    return h->is_awaited[node] && h->graph->nodes[node].standing == standing;
}

/* A launcher may kill a rank before it has saved, so a missing file says less than a stuck rank. */
static bool find_silent(hunt *h) {
    size_t absent = h->graph->ranks;
    bool has_stuck = false;
    for (size_t node = 0; node < absent; node++) {
        has_stuck |= stands(h, node, TPI_STANDS_OUTSIDE);
        if (stands(h, node, TPI_STANDS_SILENT))
            suspect(h, node, NULL);
    }
    if (stands(h, absent, TPI_STANDS_SILENT) && !(h->graph->is_from_files && has_stuck))
        suspect(h, absent, NULL);
    return h->blame.count;
}

static bool find_stuck(hunt *h, bool *candidates) {
    for (size_t node = 0; node < h->graph->ranks; node++)
        candidates[node] = stands(h, node, TPI_STANDS_OUTSIDE);
    return blame_odd_ones(h, candidates);
}

static bool awaits_message(const hunt *h, size_t node) {
    const tpi_pending *chief = tpi_chief_pending(h->graph, node, NULL);
    return h->blame.is_held[node] && chief && tpi_pending_is_message(chief);
}

/* Of the two sides of such a message, the odd one out is that with fewer ranks like it. */
static bool find_unmatched(hunt *h) {
    tpi_suspect found = {0};
    size_t waiting = 0, gone_on = 0, peer_found = TPI_NONE;
    int best = 0;
    for (size_t node = 0; node < h->graph->ranks; node++) {
        const tpi_stance *stance = stance_at(h, node);
        bool awaits = awaits_message(h, node);
        waiting += awaits;
        gone_on += h->blame.is_held[node] && !awaits;
        for (size_t i = 0; awaits && i < stance->pending_count; i++) {
            const tpi_pending *pending = &stance->pending[i];
            size_t peer = held_peer(h, node, pending, false);
            bool is_receive = tpi_pending_is(pending, TPI_PENDING_RECEIVE);
            int worth = peer != TPI_NONE && !awaits_message(h, peer)
                            ? 2 + 2 * !pending->unsure + is_receive
                            : is_receive && pending->peer < 0;
            if (worth > best) {
                best = worth;
                found = (tpi_suspect){node, pending};
                peer_found = peer;
            }
        }
    }
    if (!best)
        return false;
    if (peer_found != TPI_NONE && gone_on <= waiting && !found.pending->unsure)
        suspect(h, peer_found, NULL);
    suspect(h, found.node, found.pending);
    return true;
}

static tpi_hang_kind find_odd_collective(hunt *h) {
    if (blame_odd_ones(h, h->blame.is_held) < 2)
        return h->blame.count ? TPI_HANG_IN_MPI : TPI_HANG_NONE;
    const tpi_pending *odd = held_collective(h, h->blame.suspects->node);
    bool has_collectives = false;
    for (size_t node = 0; node < h->graph->ranks; node++) {
        const tpi_pending *own = held_collective(h, node);
        has_collectives |= own != NULL;
        if (odd && own && own->number != odd->number &&
            strcmp(own->operation, odd->operation) == 0 &&
            strcmp(own->communicator, odd->communicator) == 0)
            return TPI_HANG_DIFFERENT_COUNTS;
    }
    bool is_together = odd || *stance_at(h, h->blame.suspects->node)->meeting;
    return has_collectives && is_together ? TPI_HANG_DIFFERENT_COLLECTIVES : TPI_HANG_IN_MPI;
}

/* False if the job is only slow: some rank moves, and all that wait may be waiting for that. */
static bool find_held(hunt *h) {
    const tpi_wait_graph *graph = h->graph;
    bool *is_excused = TPI_NEW(graph->pool, bool, graph->node_count);
    bool has_mover = false, has_held = false, has_excused = false;
    if (!is_excused)
        return false;
    for (size_t node = 0; node < graph->node_count; node++) {
        is_excused[node] = graph->nodes[node].standing == TPI_STANDS_MOVING;
        has_mover |= is_excused[node] && node <= graph->ranks;
    }
    tpi_wait_graph_spread(graph, is_excused, TPI_TO_WAITERS);
    for (size_t node = 0; node < graph->ranks; node++) {
        bool waits = graph->nodes[node].standing == TPI_STANDS_WAITING;
        has_held |= h->is_awaited[node] = h->blame.is_held[node] = waits && !is_excused[node];
        has_excused |= waits && is_excused[node];
    }
    tpi_wait_graph_spread(graph, h->is_awaited, TPI_TO_AWAITED);
    for (size_t node = 0; !has_held && node < graph->ranks; node++)
        h->is_awaited[node] = graph->nodes[node].standing == TPI_STANDS_OUTSIDE;
    return has_held || !(has_mover || has_excused);
}

/* What is sure goes first, and then a rank that waits for nobody. */
tpi_suspicion tpi_blame_find(const tpi_wait_graph *graph) {
    hunt h = {graph,
              {.suspects = TPI_NEW(graph->pool, tpi_suspect, graph->ranks + 1),
               .is_blamed = TPI_NEW(graph->pool, bool, graph->node_count),
               .is_held = TPI_NEW(graph->pool, bool, graph->node_count)},
              TPI_NEW(graph->pool, bool, graph->node_count)};
    bool *candidates = TPI_NEW(graph->pool, bool, graph->ranks);
    if (graph->pool->failed || !find_held(&h))
        return h.blame;
    h.blame.kind = find_cycle(&h, true)         ? TPI_HANG_CYCLE
                   : find_clash(&h, candidates) ? TPI_HANG_DIFFERENT_COLLECTIVES
                   : find_silent(&h)            ? TPI_HANG_SILENT
                   : find_stuck(&h, candidates) ? TPI_HANG_STUCK
                   : find_unmatched(&h)         ? TPI_HANG_UNMATCHED
                   : find_cycle(&h, false)      ? TPI_HANG_CYCLE
                                                : find_odd_collective(&h);
    return h.blame;
}
