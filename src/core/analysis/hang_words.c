#include "core/analysis/hang_words.h"

#include "base/sort.h"
#include "core/analysis/rank_list.h"

#include <string.h>

enum { NAME_BYTES = 100, RANGES_SHOWN = 6, GROUPS_SHOWN = 4, NUMBERS_SHOWN = 3, KEY_BYTES = 384 };
enum { ANY = -1, UNKNOWN = -2 };

typedef struct wording {
    tpi_text *text;
    const tpi_wait_graph *graph;
    const tpi_suspicion *blame;
} wording;

/* "1,624" */
static void put_count(tpi_text *text, uint64_t count) {
    if (count >= 1000)
        put_count(text, count / 1000);
    tpi_printf(text, count >= 1000 ? ",%03u" : "%u", (unsigned)(count % 1000));
}

/* A long one keeps its end, which says most of a path. */
static void put_name(tpi_text *text, const char *name, size_t length) {
    size_t at = length > NAME_BYTES ? length - NAME_BYTES : 0;
    while (at && at < length && (name[at] & 0xC0) == 0x80)
        at++;
    tpi_put(text, at ? "…" : "");
    for (; at < length; at++)
        tpi_put_bytes(text, name[at] == '\n' ? " " : name + at, 1);
}

static void put_after(tpi_text *text, const char *before, const char *name) {
    if (!*name)
        return;
    tpi_put(text, before);
    put_name(text, name, strlen(name));
}

static uint64_t ranks_in(const tpi_wait_graph *graph, size_t node) {
    return node < graph->ranks               ? 1
           : graph->job_ranks > graph->ranks ? graph->job_ranks - graph->ranks
                                             : 0;
}

static uint64_t count_blamed(const wording *w) {
    uint64_t count = 0;
    for (size_t i = 0; i < w->blame->count; i++)
        count += ranks_in(w->graph, w->blame->suspects[i].node);
    return count;
}

/* "Rank 17 (node042)" or "Ranks 0-3". `word` has the case that the sentence needs. */
static bool put_blamed(const wording *w, const char *word) {
    const tpi_wait_graph *graph = w->graph;
    const tpi_stance *first = graph->nodes[w->blame->suspects->node].stance;
    bool are_many = count_blamed(w) > 1, has_absent = w->blame->is_blamed[graph->ranks];
    bool share_host = first && !has_absent;
    tpi_rank_list run = {.text = w->text, .most_ranges = RANGES_SHOWN};
    uint64_t next = 0;
    tpi_printf(w->text, "%s%s ", word, are_many ? "s" : "");
    for (size_t node = 0; node < graph->ranks; node++) {
        const tpi_stance *stance = graph->nodes[node].stance;
        tpi_rank_list_add(&run, next, has_absent ? (uint64_t)stance->rank : 0);
        next = (uint64_t)stance->rank + 1;
        if (w->blame->is_blamed[node]) {
            tpi_rank_list_add(&run, next - 1, next);
            share_host = share_host && strcmp(stance->host, first->host) == 0;
        }
    }
    tpi_rank_list_add(&run, next, has_absent ? graph->job_ranks : 0);
    tpi_rank_list_finish(&run);
    if (run.unnamed) {
        tpi_put(w->text, " and ");
        put_count(w->text, run.unnamed);
        tpi_put(w->text, " more");
    }
    if (share_host && *first->host) {
        put_after(w->text, " (", first->host);
        tpi_put(w->text, ")");
    }
    return are_many;
}

static void put_rank(const wording *w, const char *word, size_t node) {
    const tpi_stance *stance = w->graph->nodes[node].stance;
    tpi_printf(w->text, "%s %d", word, stance->rank);
    put_after(w->text, " (", stance->host);
    tpi_put(w->text, *stance->host ? ")" : "");
}

/* The lowest few of some peers or tags. */
typedef struct few_numbers {
    int lowest[NUMBERS_SHOWN + 1];
    size_t count;
} few_numbers;

static void add_number(few_numbers *few, int number) {
    size_t at = 0;
    while (at < few->count && few->lowest[at] < number)
        at++;
    if (at > NUMBERS_SHOWN || (at < few->count && few->lowest[at] == number))
        return;
    few->count = TPI_MIN(few->count + 1, TPI_COUNT(few->lowest));
    memmove(few->lowest + at + 1, few->lowest + at, (few->count - at - 1) * sizeof(int));
    few->lowest[at] = number;
}

static void put_numbers(tpi_text *text, const few_numbers *few, const char *any, bool is_unsure) {
    for (size_t i = 0; i < few->count; i++) {
        bool is_last = i + 1 == few->count;
        tpi_put(text, !i ? "" : !is_last ? ", " : is_unsure ? " or " : " and ");
        if (i == NUMBERS_SHOWN)
            tpi_put(text, "others");
        else if (few->lowest[i] < 0)
            tpi_put(text, few->lowest[i] == ANY ? any : "a rank with no state");
        else
            tpi_printf(text, "%d", few->lowest[i]);
    }
}

/* The messages that one rank, or several like it, wait for. */
typedef struct awaited {
    const tpi_pending *chief;
    few_numbers peers, tags;
    bool is_unsure;
} awaited;

static bool is_for_blamed(const wording *w, size_t node, const tpi_pending *pending) {
    size_t peer = tpi_wait_peer(w->graph, node, pending);
    return pending->peer >= 0 && w->blame->is_blamed[peer == TPI_NONE ? w->graph->ranks : peer];
}

/* Adds those that are like `chief`. One for a blamed rank cannot have finished, or it is no matter.
 */
static void add_awaited(const wording *w, awaited *sum, size_t node, const tpi_pending *chief,
                        bool only_blamed) {
    const tpi_stance *stance = w->graph->nodes[node].stance;
    sum->chief = chief;
    for (size_t i = 0; chief && i < stance->pending_count; i++) {
        const tpi_pending *pending = &stance->pending[i];
        if (!tpi_pending_is(pending, chief->kind) ||
            (only_blamed && !is_for_blamed(w, node, pending)))
            continue;
        int peer = tpi_wait_peer_rank(w->graph, node, pending);
        add_number(&sum->peers, peer >= 0 ? peer : pending->peer < 0 ? ANY : UNKNOWN);
        add_number(&sum->tags, TPI_MAX(pending->tag, ANY));
        sum->is_unsure |= pending->unsure && !only_blamed;
    }
}

/* " (receives from 17, tag 4)" */
static void put_awaited(tpi_text *text, const awaited *sum) {
    if (!sum->chief || !tpi_pending_is_message(sum->chief))
        return;
    tpi_put(text,
            tpi_pending_is(sum->chief, TPI_PENDING_SEND) ? " (sends to " : " (receives from ");
    put_numbers(text, &sum->peers, "any rank", sum->is_unsure);
    bool is_any = sum->tags.count == 1 && sum->tags.lowest[0] == ANY;
    tpi_put(text, is_any                                   ? ", any tag"
                  : sum->tags.count > 1 && !sum->is_unsure ? ", tags "
                                                           : ", tag ");
    if (!is_any)
        put_numbers(text, &sum->tags, "any", sum->is_unsure);
    tpi_put(text, ")");
}

/* "MPI_Allreduce 1,624 on world". Of a message, only the call. */
static void put_call(const wording *w, tpi_text *text, size_t node, const tpi_pending *pending) {
    const tpi_stance *stance = w->graph->nodes[node].stance;
    if (*stance->meeting || !pending) {
        put_after(text, "", stance->meeting);
        return;
    }
    put_after(text, pending->polls ? "a loop of " : "", pending->call);
    if (tpi_pending_is_message(pending))
        return;
    if (strcmp(pending->operation, pending->call) != 0)
        put_after(text, " for ", pending->operation);
    if (pending->number) {
        tpi_put(text, " ");
        put_count(text, pending->number);
    }
    const tpi_membership *own = tpi_wait_membership(w->graph, node, pending);
    if (own)
        put_after(text, " on ",
                  *own->name && strncmp(own->name, "MPI_", 4) != 0 ? own->name : own->id);
    int root = pending->number ? tpi_wait_peer_rank(w->graph, node, pending) : -1;
    if (root >= 0)
        tpi_printf(text, " (root %d)", root);
}

static void put_wait(const wording *w, tpi_suspect suspect, bool only_blamed) {
    awaited sum = {0};
    add_awaited(w, &sum, suspect.node, suspect.pending, only_blamed);
    put_call(w, w->text, suspect.node, suspect.pending);
    put_awaited(w->text, &sum);
}

/* ", in step/solve, since step 812." */
static void end_with_place(const wording *w, size_t node) {
    const tpi_stance *stance = w->graph->nodes[node].stance;
    const tpi_thread_stance *thread = tpi_chief_thread(stance);
    const char *where = thread ? thread->where : "", *slash = strrchr(where, '/');
    bool is_call = strncmp(slash ? slash + 1 : where, "MPI_", 4) == 0 && stance->pending_count;
    size_t length = !is_call ? strlen(where) : slash ? (size_t)(slash - where) : 0;
    tpi_put(w->text, length ? ", in " : "");
    put_name(w->text, where, length);
    if (length && thread && thread->thread > 0)
        tpi_printf(w->text, " on thread %d", thread->thread);
    if (stance->step) {
        tpi_put(w->text, ", since step ");
        put_count(w->text, stance->step);
    }
    tpi_put(w->text, ".");
}

typedef struct like_ranks {
    const char *state;
    uint64_t count;
    size_t first;
    bool is_direct; /* they wait for messages of the blamed ranks */
    awaited messages;
} like_ranks;

static int direct_then_largest(const void *left, const void *right, const void *unused) {
    const like_ranks *a = left, *b = right;
    (void)unused;
    if (a->is_direct != b->is_direct)
        return a->is_direct ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static const char *state_of(const wording *w, size_t node, const tpi_pending *chief) {
    const tpi_wait_node *rank = &w->graph->nodes[node];
    char words[KEY_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    if (rank->standing == TPI_STANDS_MOVING || rank->standing == TPI_STANDS_SILENT)
        return rank->standing == TPI_STANDS_MOVING ? "still moving" : "with no state";
    if (rank->standing == TPI_STANDS_WAITING) {
        tpi_put(&text, "in ");
        put_call(w, &text, node, chief);
    } else {
        const tpi_thread_stance *thread = tpi_chief_thread(rank->stance);
        tpi_put(&text, rank->stance->sees_mpi ? "outside MPI" : "stuck");
        put_after(&text, " in ", thread ? thread->where : "");
    }
    const char *copy = tpi_pool_string(w->graph->pool, words);
    return copy ? copy : "";
}

static void put_groups(tpi_text *text, like_ranks *groups, size_t count) {
    uint64_t rest = 0;
    tpi_sort(groups, count, sizeof *groups, direct_then_largest, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i >= GROUPS_SHOWN) {
            rest += groups[i].count;
            continue;
        }
        tpi_put(text, i ? ", " : "");
        put_count(text, groups[i].count);
        tpi_printf(text, " %s", groups[i].state);
        put_awaited(text, &groups[i].messages);
    }
    if (rest) {
        tpi_put(text, ", and ");
        put_count(text, rest);
        tpi_put(text, " elsewhere");
    }
    tpi_put(text, ".");
}

/* One line for the ranks that wait for the blamed ones, or for all the others. */
static void put_others(const wording *w, const bool *waits, bool wanted) {
    const tpi_wait_graph *graph = w->graph;
    like_ranks *groups = TPI_NEW(graph->pool, like_ranks, graph->ranks + 1);
    tpi_index index = {0};
    size_t count = 0;
    uint64_t total = 0;
    for (size_t node = 0; groups && node <= graph->ranks; node++) {
        tpi_standing standing = graph->nodes[node].standing;
        if (w->blame->is_blamed[node] || waits[node] != wanted || standing == TPI_STANDS_FOR_OTHERS)
            continue;
        const tpi_pending *chief = standing == TPI_STANDS_WAITING
                                       ? tpi_chief_pending(graph, node, w->blame->is_blamed)
                                       : NULL;
        bool is_direct = chief && tpi_pending_is_message(chief) && is_for_blamed(w, node, chief);
        const char *state = state_of(w, node, chief);
        size_t sort = 2U * is_direct + (chief && tpi_pending_is(chief, TPI_PENDING_SEND));
        size_t at = tpi_index_add(&index, sort, state, count);
        if (at == TPI_NONE)
            break;
        if (at == count)
            groups[count++] = (like_ranks){state, .first = node, .is_direct = is_direct};
        groups[at].count += ranks_in(graph, node);
        total += ranks_in(graph, node);
        add_awaited(w, &groups[at].messages, node, chief, is_direct);
    }
    tpi_index_release(&index);
    if (!total)
        return;
    tpi_put(w->text, "\n");
    put_count(w->text, total);
    if (wanted)
        tpi_printf(w->text, " %s for %s: ", total > 1 ? "ranks wait" : "rank waits",
                   count_blamed(w) > 1 ? "them" : "it");
    else
        tpi_put(w->text, total > 1 ? " other ranks: " : " other rank: ");
    put_groups(w->text, groups, count);
}

static void put_threads(const wording *w, const tpi_stance *stance, const char *opening) {
    like_ranks *groups = TPI_NEW(w->graph->pool, like_ranks, stance->thread_count);
    tpi_index index = {0};
    size_t count = 0;
    for (size_t i = 0; groups && i < stance->thread_count; i++) {
        char words[KEY_BYTES];
        tpi_text text = tpi_text_in(words, sizeof words);
        put_after(&text, "in ", stance->threads[i].where);
        const char *state = tpi_pool_string(w->graph->pool, words);
        size_t at = state ? tpi_index_add(&index, 0, state, count) : TPI_NONE;
        if (at == count)
            groups[count++] = (like_ranks){state, .first = i};
        if (at != TPI_NONE)
            groups[at].count++;
    }
    tpi_index_release(&index);
    tpi_put(w->text, opening);
    put_groups(w->text, groups, count);
}

static void put_stuck(const wording *w) {
    size_t node = w->blame->suspects->node;
    const tpi_stance *stance = w->graph->nodes[node].stance;
    bool are_many = false, is_plain = stance->thread_count && stance->threads->thread < 0;
    bool is_busy = strcmp(stance->cpu, TPI_CPU_BUSY) == 0;
    if (w->graph->job_ranks > 1)
        are_many = put_blamed(w, "Rank");
    else
        tpi_put(w->text, is_plain ? "The command" : "The program");
    tpi_put(w->text, are_many ? " are" : " is");
    if (is_plain) {
        put_threads(w, stance, " asleep. Its threads: ");
        return;
    }
    tpi_put(w->text, stance->sees_mpi       ? " outside MPI"
                     : stance->thread_count ? " stuck"
                                            : " outside every timer");
    end_with_place(w, node);
    if (*stance->cpu && !are_many)
        tpi_put(w->text, is_busy ? " It keeps a CPU busy." : " It is asleep.");
    if (stance->thread_count > 1 && !are_many)
        put_threads(w, stance, "\nIts threads: ");
}

static void put_silent(const wording *w) {
    size_t node = w->blame->suspects->node;
    const tpi_stance *last = w->graph->nodes[node].stance;
    bool are_many = put_blamed(w, "Rank");
    if (last && *last->ended_by && !are_many) {
        put_after(w->text, " has ended, by ", last->ended_by);
        end_with_place(w, node);
        return;
    }
    if (w->graph->is_from_files && w->blame->is_blamed[w->graph->ranks]) {
        tpi_printf(
            w->text,
            " left no state in these files: %s only missing, and the cause may lie elsewhere.",
            are_many ? "they died, or their files are" : "it died, or its file is");
        return;
    }
    tpi_put(w->text, are_many ? " left no state: they died, or were stopped."
                              : " left no state: it died, or was stopped.");
}

static void put_cycle(const wording *w) {
    const tpi_suspicion *blame = w->blame;
    bool are_many = put_blamed(w, "Rank");
    tpi_put(w->text, are_many ? " wait for each other, in a cycle: " : " waits for itself: ");
    for (size_t i = 0; i < TPI_MIN(blame->count, (size_t)NUMBERS_SHOWN); i++) {
        tpi_suspect one = blame->suspects[i];
        awaited message = {one.pending,
                           {{tpi_wait_peer_rank(w->graph, one.node, one.pending)}, 1},
                           {{TPI_MAX(one.pending->tag, ANY)}, 1},
                           false};
        tpi_printf(w->text, "%s%d in ", i ? ", " : "", w->graph->nodes[one.node].stance->rank);
        if (one.pending->unsure) {
            put_wait(w, one, false);
            continue;
        }
        put_call(w, w->text, one.node, one.pending);
        put_awaited(w->text, &message);
    }
    tpi_put(w->text, blame->count > NUMBERS_SHOWN ? ", and so on" : "");
    end_with_place(w, blame->suspects->node);
}

static void put_unmatched(const wording *w) {
    tpi_suspect waiter = w->blame->suspects[w->blame->count - 1];
    size_t peer = tpi_wait_peer(w->graph, waiter.node, waiter.pending);
    bool is_send = tpi_pending_is(waiter.pending, TPI_PENDING_SEND);
    tpi_printf(w->text, "A message was never %s: ", is_send ? "received" : "sent");
    put_rank(w, "rank", waiter.node);
    tpi_put(w->text, " is in ");
    put_wait(w, waiter, false);
    end_with_place(w, waiter.node);
    if (peer == TPI_NONE || waiter.pending->unsure)
        return;
    put_rank(w, " Rank", peer);
    tpi_put(w->text, " has gone on to ");
    put_wait(w, (tpi_suspect){peer, tpi_chief_pending(w->graph, peer, NULL)}, false);
    tpi_put(w->text, ".");
}

static void put_odd_ones(const wording *w, const char *opening) {
    tpi_put(w->text, opening);
    tpi_put(w->text, put_blamed(w, *opening ? "rank" : "Rank") ? " are in " : " is in ");
    put_wait(w, *w->blame->suspects, false);
    end_with_place(w, w->blame->suspects->node);
}

void tpi_put_blame(tpi_text *text, const tpi_wait_graph *graph, const tpi_suspicion *blame) {
    const wording w = {text, graph, blame};
    if (blame->kind == TPI_HANG_STUCK)
        put_stuck(&w);
    else if (blame->kind == TPI_HANG_SILENT)
        put_silent(&w);
    else if (blame->kind == TPI_HANG_CYCLE)
        put_cycle(&w);
    else if (blame->kind == TPI_HANG_UNMATCHED)
        put_unmatched(&w);
    else if (blame->kind == TPI_HANG_DIFFERENT_COLLECTIVES)
        put_odd_ones(&w, "Ranks are in different collectives: ");
    else if (blame->kind == TPI_HANG_DIFFERENT_COUNTS)
        put_odd_ones(&w, "Ranks are at different counts of one collective: ");
    else
        put_odd_ones(&w, "");
    bool *waits = TPI_NEW(graph->pool, bool, graph->node_count);
    if (!waits)
        return;
    memcpy(waits, blame->is_blamed, graph->node_count * sizeof *waits);
    tpi_wait_graph_spread(graph, waits, TPI_TO_WAITERS);
    put_others(&w, waits, true);
    put_others(&w, waits, false);
}
