#include "core/analysis/wait_graph.h"

#include "base/compiler.h"
#include "base/sort.h"

#include <string.h>

typedef struct tpi_wait_edge {
    size_t ends[2], next[2]; /* by tpi_wait_way: where it leads, and the next of that list */
} tpi_wait_edge;

typedef struct tpi_wait_member {
    const tpi_membership *membership;
    size_t node;
    uint64_t entered; /* 0 for a silent rank, which may be anywhere */
    size_t end;       /* in a communicator's first member: one past its last */
} tpi_wait_member;

/* The nodes after the ranks'. An outsider is not profiled with us, and may be at work. */
enum { ABSENT, OUTSIDER, EVERYBODY, FIRST_HUB };

static void add_edge(tpi_wait_graph *graph, size_t from, size_t to) {
    size_t *leaving = &graph->nodes[from].edges[TPI_TO_AWAITED];
    size_t *coming = &graph->nodes[to].edges[TPI_TO_WAITERS], number = graph->edge_count;
    TPI_APPEND(graph->pool, graph->edges, graph->edge_count,
               (tpi_wait_edge){{to, from}, {*leaving, *coming}});
    if (graph->edge_count > number)
        *leaving = *coming = number;
}

static int by_rank_and_age(const void *left, const void *right, const void *unused) {
    const tpi_stance *a = ((const tpi_wait_node *)left)->stance,
                     *b = ((const tpi_wait_node *)right)->stance;
    (void)unused;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->time < b->time) - (a->time > b->time);
}

/* A thread that only listens for any message says nothing of what holds its rank up. */
static bool only_listens(const tpi_stance *stance) {
    for (size_t i = 0; i < stance->pending_count; i++)
        if (!tpi_pending_is(&stance->pending[i], TPI_PENDING_RECEIVE) ||
            stance->pending[i].peer >= 0 || stance->pending[i].polls)
            return false;
    bool is_elsewhere = false;
    for (size_t i = 0; i < stance->thread_count; i++) {
        bool is_in_mpi = strstr(stance->threads[i].where, "MPI_");
        if (is_in_mpi && stance->threads[i].thread == 0)
            return false;
        is_elsewhere |= is_in_mpi;
    }
    return is_elsewhere;
}

static tpi_standing standing_of(const tpi_stance *stance, double seconds, double latest) {
    if (*stance->meeting)
        return TPI_STANDS_WAITING;
    if (stance->still_seconds >= seconds)
        return stance->pending_count && !only_listens(stance) ? TPI_STANDS_WAITING
                                                              : TPI_STANDS_OUTSIDE;
    return latest - stance->time > stance->lasts_seconds ? TPI_STANDS_SILENT : TPI_STANDS_MOVING;
}

static bool add_nodes(tpi_wait_graph *graph, const tpi_hangs *hangs, double seconds) {
    size_t room = hangs->stance_count + FIRST_HUB;
    double latest = 0;
    for (size_t i = 0; i < hangs->stance_count; i++) {
        room += hangs->stances[i].membership_count;
        latest = TPI_MAX(latest, hangs->stances[i].time);
    }
    tpi_wait_node *nodes = graph->nodes = TPI_NEW(graph->pool, tpi_wait_node, room);
    if (!nodes)
        return false;
    for (size_t i = 0; i < hangs->stance_count; i++)
        nodes[i].stance = &hangs->stances[i];
    tpi_sort(nodes, hangs->stance_count, sizeof *nodes, by_rank_and_age, NULL);
    for (size_t i = 0; i < hangs->stance_count; i++) {
        const tpi_stance *stance = nodes[i].stance;
        if (stance->rank >= 0 &&
            (!graph->ranks || nodes[graph->ranks - 1].stance->rank != stance->rank))
            nodes[graph->ranks++] =
                (tpi_wait_node){.stance = stance, .standing = standing_of(stance, seconds, latest)};
    }
    for (size_t i = 0; i < room; i++) {
        nodes[i].stance = i < graph->ranks ? nodes[i].stance : NULL;
        nodes[i].edges[0] = nodes[i].edges[1] = TPI_NONE;
    }
    graph->node_count = room;
    return graph->ranks;
}

static int by_communicator_and_count(const void *left, const void *right, const void *unused) {
    const tpi_wait_member *a = left, *b = right;
    int order = strcmp(a->membership->id, b->membership->id);
    (void)unused;
    if (order || a->entered != b->entered)
        return order ? order : a->entered < b->entered ? -1 : 1;
    return (a->node > b->node) - (a->node < b->node);
}

static size_t seat_of(uint64_t side, int rank) {
    return (size_t)side << 32 | (uint32_t)rank;
}

static size_t hub_of(const tpi_wait_graph *graph, size_t member) {
    return graph->ranks + FIRST_HUB + member;
}

/* What stands for a member of which there is no stance. */
static size_t stranger_in(const tpi_wait_graph *graph, const tpi_membership *membership) {
    size_t world = tpi_index_find(&graph->first_members, 0, "world");
    if (graph->ranks < graph->job_ranks)
        return graph->ranks + ABSENT;
    bool has_outsiders =
        (membership && membership->side) ||
        (world != TPI_NONE && graph->members[world].membership->size > graph->ranks);
    return graph->ranks + (has_outsiders ? OUTSIDER : EVERYBODY);
}

/* Every rank calls its own communicator of one "self", so those have no hubs. */
static void list_members(tpi_wait_graph *graph) {
    for (size_t node = 0; node < graph->ranks; node++) {
        const tpi_stance *stance = graph->nodes[node].stance;
        bool is_silent = graph->nodes[node].standing == TPI_STANDS_SILENT;
        for (size_t i = 0; i < stance->membership_count; i++) {
            const tpi_membership *own = &stance->memberships[i];
            if (own->size > 1)
                TPI_APPEND(graph->pool, graph->members, graph->member_count,
                           (tpi_wait_member){own, node, is_silent ? 0 : own->collectives, 0});
        }
    }
    tpi_sort(graph->members, graph->member_count, sizeof *graph->members, by_communicator_and_count,
             NULL);
}

static void chain_hubs(tpi_wait_graph *graph) {
    for (size_t i = 0; i < graph->member_count; i++) {
        const tpi_wait_member *member = &graph->members[i];
        const tpi_membership *own = member->membership;
        size_t first = tpi_index_add(&graph->first_members, 0, own->id, i);
        if (first == TPI_NONE || tpi_index_add(&graph->seats, seat_of(own->side, own->rank),
                                               own->id, member->node) == TPI_NONE) {
            graph->pool->failed = true;
            return;
        }
        graph->members[first].end = i + 1;
        add_edge(graph, hub_of(graph, i), member->node);
        if (i > first)
            add_edge(graph, hub_of(graph, i), hub_of(graph, i - 1));
    }
}

const tpi_membership *tpi_wait_membership(const tpi_wait_graph *graph, size_t node,
                                          const tpi_pending *pending) {
    const tpi_stance *stance = graph->nodes[node].stance;
    for (size_t i = 0; i < stance->membership_count; i++)
        if (strcmp(stance->memberships[i].id, pending->communicator) == 0)
            return &stance->memberships[i];
    return NULL;
}

size_t tpi_wait_peer(const tpi_wait_graph *graph, size_t node, const tpi_pending *pending) {
    const tpi_membership *own = tpi_wait_membership(graph, node, pending);
    if (!own || pending->peer < 0)
        return TPI_NONE;
    return own->size == 1
               ? node
               : tpi_index_find(&graph->seats,
                                seat_of(own->side ? 3 - own->side : 0, pending->peer), own->id);
}

int tpi_wait_peer_rank(const tpi_wait_graph *graph, size_t node, const tpi_pending *pending) {
    size_t peer = tpi_wait_peer(graph, node, pending);
    const tpi_membership *own = tpi_wait_membership(graph, node, pending);
    if (peer != TPI_NONE)
        return graph->nodes[peer].stance->rank;
    bool is_job = own && strcmp(own->id, "world") == 0 && own->size == graph->job_ranks;
    return is_job ? TPI_MAX(pending->peer, -1) : -1;
}

/* One past the last member that has entered fewer than `number` collectives. */
static size_t end_of_laggards(const tpi_wait_graph *graph, size_t low, uint64_t number) {
    for (size_t high = graph->members[low].end; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (graph->members[middle].entered < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where no member is known to be behind, the rank may be waiting for any of them. */
static void link_pending(tpi_wait_graph *graph, size_t node, const tpi_pending *pending) {
    const tpi_membership *own = tpi_wait_membership(graph, node, pending);
    size_t first = tpi_index_find(&graph->first_members, 0, pending->communicator);
    if (tpi_pending_is_message(pending) && pending->peer >= 0) {
        size_t peer = tpi_wait_peer(graph, node, pending);
        add_edge(graph, node, peer != TPI_NONE ? peer : stranger_in(graph, own));
    } else if (!own) {
        add_edge(graph, node, graph->ranks + EVERYBODY);
    } else if (own->size > 1 && first != TPI_NONE) {
        size_t behind = end_of_laggards(graph, first, pending->number);
        size_t end = graph->members[first].end;
        bool has_strangers = end - first < own->size;
        if (has_strangers)
            add_edge(graph, node, stranger_in(graph, own));
        if (behind > first || !has_strangers || !pending->number)
            add_edge(graph, node, hub_of(graph, (behind > first ? behind : end) - 1));
    }
}

bool tpi_wait_graph_build(tpi_wait_graph *graph, const tpi_hangs *hangs, double seconds,
                          bool ignores_absent) {
    if (!add_nodes(graph, hangs, seconds))
        return false;
    tpi_wait_node *nodes = graph->nodes;
    size_t ranks = graph->ranks;
    bool is_partial = nodes[0].stance->is_partial;
    nodes[ranks + OUTSIDER].standing = TPI_STANDS_MOVING;
    if (ranks < graph->job_ranks && (is_partial || !ignores_absent))
        nodes[ranks + ABSENT].standing = is_partial ? TPI_STANDS_MOVING : TPI_STANDS_SILENT;
    if (!is_partial)
        add_edge(graph, ranks + EVERYBODY, ranks + ABSENT);
    list_members(graph);
    chain_hubs(graph);
    for (size_t node = 0; node < ranks && !graph->pool->failed; node++) {
        const tpi_stance *stance = nodes[node].stance;
        add_edge(graph, ranks + EVERYBODY, node);
        if (*stance->meeting)
            add_edge(graph, node, ranks + EVERYBODY);
        for (size_t i = 0; nodes[node].standing == TPI_STANDS_WAITING && i < stance->pending_count;
             i++)
            link_pending(graph, node, &stance->pending[i]);
    }
    return !graph->pool->failed;
}

void tpi_wait_graph_release(tpi_wait_graph *graph) {
    tpi_index_release(&graph->seats);
    tpi_index_release(&graph->first_members);
}

void tpi_wait_graph_spread(const tpi_wait_graph *graph, bool *marks, tpi_wait_way way) {
    size_t *stack = TPI_NEW(graph->pool, size_t, graph->node_count), count = 0;
    for (size_t node = 0; stack && node < graph->node_count; node++)
        if (marks[node])
            stack[count++] = node;
    while (count) {
        size_t at = graph->nodes[stack[--count]].edges[way];
        for (; at != TPI_NONE; at = graph->edges[at].next[way]) {
            size_t node = graph->edges[at].ends[way];
            if (!marks[node])
                stack[count++] = node;
            marks[node] = true;
        }
    }
}
