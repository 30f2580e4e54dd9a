/* One thread's record: its nodes, and where it is among them. */
#ifndef TPI_TIMER_THREAD_H
#define TPI_TIMER_THREAD_H

#include "core/timer/openmp.h"
#include "core/timer/tree.h"

typedef enum tpi_role {
    TPI_ROLE_PLAIN,
    TPI_ROLE_LEADER, /* the main thread of a program that has OpenMP */
    TPI_ROLE_WORKER  /* one of OpenMP's own threads */
} tpi_role;

typedef struct tpi_namesakes {
    uint32_t key;
    tpi_node *newest;
} tpi_namesakes;

/* A timer that was cut short, and when. Its own end may yet come. */
typedef struct tpi_cut {
    tpi_node *node;
    int64_t at;
} tpi_cut;
enum { TPI_CUTS_KEPT = 16 };

typedef struct tpi_thread {
    tpi_node *current; /* it starts as a tp_private_stack */
    int (*ask)(void);
    int answer;
    /* Where a worker stands while it has no timer open. There it must look at the main thread. */
    tpi_node *idle;
    unsigned role;
    int handovers; /* its nodes that have an `ended_at`; changed under tpi_tree_lock */

    tpi_node root;
    tpi_node *newest;
    tpi_map by_name; /* of tpi_namesakes */
    /* Past a limit, `current` is this childless node, and begins and ends are only counted. */
    tpi_node fold;
    tpi_node *fold_row;
    uint64_t fold_depth;
    tpi_cut cuts[TPI_CUTS_KEPT]; /* a ring */
    unsigned cut_count;

    struct {
        int64_t debt, reviewed_at;
        uint64_t calls;
    } budget;
    struct {
        int64_t paid_until;
        uint64_t calls;
    } watching;
    struct {
        int64_t account, latest_cost;
        int64_t lasting[2]; /* for a timer's first measured calls, and for its later ones */
        int calls_on_advance;
    } measuring;
    tpi_node *anchored; /* its grafts whose estimates have an anchor; under tpi_tree_lock */

    struct {
        bool is_on;
        uint32_t number;
        tpi_node *listed;
        const tpi_node *outside; /* a leader's innermost node from before the region */
        int (*usual_ask)(void);
    } lap; /* see lap.h */

    tpi_pool pool, dropped;
    tpi_pool takes; /* which other threads make, under tpi_tree_lock */
    void *signal_stack;
    int number;    /* 0 is the main thread */
    uint64_t life; /* differs for each thread that has had this or any record */
    bool alive;
    struct tpi_thread *next, *next_free;
} tpi_thread;

/* Never NULL: until a thread registers, this is a shared record in which every lookup misses. */
extern TPI_HIDDEN TPI_THREAD_LOCAL tpi_thread *tpi_self;

/* The main thread's innermost node from outside any parallel region. That is its `current` until it
 * begins a timer inside a region, and `kept` from then on. Workers read it often, so it has a cache
 * line to itself. */
extern TPI_HIDDEN struct tpi_fork_point {
    _Alignas(TPI_CACHE_LINE) tpi_node *kept;
    tpi_node *const *current;
} tpi_fork_point;

TPI_INLINE tpi_node *tpi_fork_node(void) {
    tpi_node *kept = TPI_ACQUIRE(tpi_fork_point.kept);
    if (kept)
        return kept;
    tpi_node *current = TPI_ACQUIRE(*TPI_LOAD(tpi_fork_point.current));
    kept = TPI_ACQUIRE(tpi_fork_point.kept); /* the main thread may just have gone deeper */
    return kept ? kept : current;
}

/* Every record, those of ended threads included: they are used again. */
extern TPI_HIDDEN tpi_thread *tpi_threads, *tpi_main_thread;
/* How many threads that used a timer have ended in this run. */
extern TPI_HIDDEN uint64_t tpi_threads_ended;

/* `on_exit` is called with its record as each thread ends. It detaches the thread and then, with
 * tpi_tree_lock, hands the record on to the next. */
void tpi_threads_set_up(void (*on_exit)(void *thread));
void tpi_thread_detach(tpi_thread *thread);
void tpi_thread_recycle(tpi_thread *thread, bool had_calls);
/* Forgets all figures, and makes the caller the main thread. False: out of memory. */
bool tpi_threads_start_run(bool with_signal_stacks);

/* Takes tpi_tree_lock, as tpi_lock_take_unless_stuck does. Either way, the nodes of the threads
 * that tpi_thread_is_alive then finds may be read. */
bool tpi_threads_lock_to_read(bool urgent);

static inline bool tpi_thread_is_alive(const tpi_thread *thread) {
    return __atomic_load_n(&thread->alive, __ATOMIC_SEQ_CST);
}

/* For such a reader: the timer that the thread is in, or NULL. */
static inline const tpi_node *tpi_thread_innermost(const tpi_thread *thread) {
    const tpi_node *node = TPI_ACQUIRE(thread->current);
    while (node && (node->key & TPI_GRAFT || TPI_LOAD(node->ended_at)))
        node = TPI_LOAD(node->parent);
    return node;
}

/* Registers the caller if need be, and moves an idle worker under the main thread's timer.
 * NULL: out of memory. */
tpi_thread *tpi_thread_ready(void);

/* Finds or adds a child of `parent`. NULL: out of memory. */
tpi_node *tpi_thread_node(tpi_thread *thread, tpi_node *parent, uint32_t key, tp_path *path);

/* Whether the caller is an idle worker that the main thread has moved on from. */
TPI_INLINE bool tpi_thread_is_stale(const tpi_thread *thread) {
    return TPI_UNLIKELY(thread->current == thread->idle) &&
           thread->current->path != TPI_LOAD(tpi_fork_node()->path);
}

void tpi_thread_set_role(tpi_thread *thread, tpi_role role);
/* So the leader's calls need the library only when it has entered or left a team. */
void tpi_keep_fork_point(tpi_thread *leader);

/* These move `current`, and keep the fork point. */

TPI_INLINE void tpi_step_into(tpi_thread *thread, tpi_node *node) {
    if (TPI_UNLIKELY(thread->role == TPI_ROLE_LEADER))
        tpi_keep_fork_point(thread);
    TPI_PUBLISH(thread->current, node);
}

TPI_INLINE void tpi_step_out(tpi_thread *thread, const tpi_node *node) {
    TPI_PUBLISH(thread->current, node->parent);
    if (TPI_UNLIKELY(thread->role == TPI_ROLE_LEADER && TPI_LOAD(tpi_fork_point.kept) == node)) {
        TPI_PUBLISH(tpi_fork_point.kept, NULL);
        thread->answer = 0;
    }
}

/* The node that an allocation is charged to. */
const tpi_node *tpi_thread_site(void);

#endif
