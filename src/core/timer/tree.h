/* The timer tree. The process has one tree of paths. Each thread records in nodes of its own,
 * which point to paths. Neither ever moves, and only the nodes of an ended thread or run go away.
 */
#ifndef TPI_TIMER_TREE_H
#define TPI_TIMER_TREE_H

#include "base/map.h"
#include "base/text.h"
#include "core/profile/metric.h"
#include "core/timer/name.h"
#include "core/timer/tare.h"
#include "tinyprof/timer.h"

/* The figures of some calls that were measured, in ticks or in their readers' units. */
typedef struct tpi_measured {
    uint64_t calls;
    unsigned unread; /* a bit for each metric that could not be read */
    int64_t of[TPI_METRIC_COUNT];
} tpi_measured;
_Static_assert(TPI_METRIC_COUNT <= 32, "`unread` has a bit for each metric");

void tpi_measured_clear(tpi_measured *totals);

/* A node has one from its first measured call: see measure.h. */
typedef struct tpi_measures {
    tpi_measured totals;
    uint32_t resets; /* the totals are stale unless this is the latest */

    /* Of the call that is being measured. A pause ends a stretch of it, and resuming begins one. */
    bool is_open, is_counted;
    uint32_t changes; /* the stretch is lost unless this is the latest */
    int64_t start[TPI_METRIC_COUNT];
} tpi_measures;

/* A node has one from when a step's border first reads it: see takes.h. Under tpi_tree_lock. */
typedef struct tpi_take_part {
    int64_t ticks, calls;
} tpi_take_part;

typedef struct tpi_take {
    tpi_take_part first, before; /* its readings after step 1, and before the latest drawn step */
    tpi_take_part sum, longest;  /* over the synchronized steps, and in the longest of them */
    bool was_open, spans_steps;  /* at that reading; at either border of any of those steps */
    bool was_seen;               /* in this life of its thread */
} tpi_take;

/* A path's figures on one thread. */
typedef struct tpi_sum {
    uint64_t calls, measured_calls;
    unsigned unread;
    bool was_synchronized;
    int64_t of[TPI_METRIC_COUNT];
    int64_t error; /* the bound on its inclusive ticks, if they are an estimate */
} tpi_sum;

/* The same over some threads. The further metrics are over those that measured a call. */
typedef struct tpi_tally {
    uint64_t calls, threads, measured_calls, measured_threads, synchronized_threads;
    int64_t error; /* the largest */
    unsigned unread;
    struct {
        int64_t min, max;
        double sum;
    } of[TPI_METRIC_COUNT];
} tpi_tally;

/* A path has one from when a thread that used it ends. Most paths never need it. */
typedef struct tpi_ended {
    tpi_tally tally;
    tpi_sum ending; /* zeros, except while an ending thread adds itself up */
} tpi_ended;

/* How wrong nesting can touch a timer's time. */
typedef enum tpi_mistake {
    TPI_CUT_SHORT,
    TPI_OVERLAPPED,
    TPI_MOVED,
    TPI_LEFT_OPEN,
    TPI_ENDED_TWICE,
    TPI_MISTAKES
} tpi_mistake;

struct tp_path {
    uint32_t key;    /* the name's id */
    uint32_t number; /* 0 is the top */
    uint32_t depth;
    const tp_path *parent;
    tpi_name *name;
    int mistakes[TPI_MISTAKES]; /* in this run; atomic */

    /* The rest is under tpi_tree_lock. */
    tp_path *next; /* among the listed paths, which start at tpi_top */
    bool is_listed;
    tpi_map children;
    tpi_ended *ended;
    uint64_t last_ended; /* the `life` of the latest thread in that */
};

/* A node whose key has this bit is no timer but a graft: its children sit under its path,
 * wherever it hangs in its thread's tree. The root is a graft too. Its ticks, if it has any,
 * are the time by which its path's timer outlasted the one around it. */
#define TPI_GRAFT 0x80000000U

/* More bits of a node's state. With any, the library ends the call. */
enum { TPI_STATE_OBSERVED = 4, TPI_STATE_FORK_POINT = 8, TPI_STATE_WATCHED = 16 };

/* It starts as a tp_private_node. */
typedef struct tpi_node {
    uint32_t key; /* the name's id, or TPI_GRAFT | the path's number */
    uint32_t state;
    /* A timed begin subtracts the clock and its end adds it. So one word, which another thread or a
     * signal handler reads whole, holds both the total and, by its sign, whether such a call is
     * open. */
    int64_t ticks;
    uint64_t calls;
    struct tpi_node *parent;
    tpi_map children;
    uint32_t counted_key; /* any thread may take it away */
    uint32_t timed_key;   /* all timers have it but those that end a step or are watched */

    uint32_t path_number;
    uint32_t hook_ticket;
    const char *name; /* NULL in a graft */
    /* Names made at run time mostly come in the same order as before. */
    struct tpi_node *latest_child, *next_time; /* the latter is the sibling that came after it */
    tp_path *path;                             /* the last field to be set */
    struct tpi_node *older;    /* the thread's nodes, children before their parents */
    struct tpi_node *namesake; /* the next older one with the same key */
    int64_t ended_at;          /* when another thread ended its scope, or 0 */
    int64_t reviewed_ticks;
    int64_t ticks_before; /* its latest watched call */
    struct tpi_estimate *estimate;
    tpi_measures *measures;
    tpi_take *take;
    tpi_tare ticks_tare, calls_tare;
    struct {
        uint32_t listed_in, children_listed_in, detours;
        int64_t ticks_before;
        struct tpi_node *next;
    } lap; /* see lap.c */
    bool has_estimate;
    bool is_named_late; /* its first call gave no literal, which costs more */
    bool is_pinned;     /* each call must be timed */
    bool is_adopted;    /* it is, or lies inside, a graft that hangs below a timer */
    bool is_repeat;     /* it lies inside a node of the same path, which already has its time */
    bool ends_step;
    bool is_watched, was_hot; /* see level.h */
    uint8_t calls_to_measure;
} tpi_node;

extern TPI_HIDDEN tp_path tpi_top;

/* Finds or adds a path. A few more are allowed past the limit for `is_fold`. NULL on failure. */
tp_path *tpi_path_child(tp_path *parent, tpi_name *name, bool is_fold);
tp_path *tpi_path_at_top(const char *text);
/* One more than the highest number so far. */
uint32_t tpi_path_count(void);
/* Only the listed paths can have figures, so that a run's cost does not depend on earlier runs.
 * tpi_path_child lists its path. These three need tpi_tree_lock. */
void tpi_paths_forget_figures(void);
void tpi_paths_unlist(void);
void tpi_path_list_first(tp_path *path);
/* Adds its `ended` if need be, with tpi_tree_lock. NULL: out of memory. */
tpi_ended *tpi_path_ended(tp_path *path);
/* No path has a number this high. */
enum { TPI_MAX_PATHS = TPI_MAX_TIMERS + 4096 };

/* "main/step/solve". */
void tpi_path_put(tpi_text *text, const tp_path *path);

static inline bool tpi_node_is_counted(const tpi_node *node) {
    return TPI_LOAD(node->counted_key) == node->key;
}

static inline bool tpi_node_ends_step(const tpi_node *node) {
    return TPI_LOAD(node->ends_step);
}

/* The two reasons to keep a timer off the hot path. Any thread may change either. */
void tpi_node_set_ends_step(tpi_node *node, bool ends_step);
void tpi_node_watch(tpi_node *node, bool is_watched);
void tpi_node_forget_measures(tpi_node *node);
/* Has its next calls watched and measured as its first ones, and forgets what was measured. */
void tpi_node_start_afresh(tpi_node *node);

/* With tpi_tree_lock, or on the node's own thread. */
static inline void tpi_node_pin(tpi_node *node) {
    TPI_STORE(node->is_pinned, true);
    TPI_STORE(node->counted_key, TPI_NO_KEY);
}

/* Whether a timed call is. */
bool tpi_node_is_open(const tpi_node *node);
/* A node's ticks up to `now`; 0 reads the clock if it is needed. */
int64_t tpi_node_all_ticks(const tpi_node *node, int64_t now);
/* Those of its ticks and calls that count: see tare.h. */
int64_t tpi_node_ticks(const tpi_node *node, int64_t now);
uint64_t tpi_node_calls(const tpi_node *node);

#endif
