/* The timer tree. The process has one tree of paths. Each thread records in nodes of its own,
 * which point to paths. Neither ever moves, and only an ended thread's nodes ever go away. */
#ifndef TPI_TIMER_TREE_H
#define TPI_TIMER_TREE_H

#include "base/lock.h"
#include "base/map.h"
#include "base/text.h"
#include "core/timer/name.h"
#include "tinyprof/timer.h"

typedef struct tpi_tick_spread {
    int64_t min, max;
    double sum;
} tpi_tick_spread;

/* A path's figures over some threads. */
typedef struct tpi_tally {
    uint64_t calls, threads;
    tpi_tick_spread inclusive, exclusive;
} tpi_tally;

struct tp_path {
    uint32_t key;    /* the name's id */
    uint32_t number; /* 0 is the top */
    uint32_t depth;
    const tp_path *parent;
    tpi_name *name;

    /* The rest is under tpi_tree_lock. */
    tp_path *next; /* in order of creation, so parents come first */
    tpi_map children;
    tpi_tally ended; /* threads that have ended */
    tpi_tally total; /* while a snapshot is taken */
    struct {
        uint64_t calls;
        int64_t inclusive, exclusive;
    } thread; /* while one thread is added up */
};

/* A node whose key has this bit is no timer but a graft: its children sit under its path,
 * wherever it hangs in its thread's tree. The root is a graft too. */
#define TPI_GRAFT 0x80000000U

typedef struct tpi_node {
    uint32_t key; /* the name's id, or TPI_GRAFT | the path's number */
    uint32_t path_number;
    /* Begin subtracts the clock and end adds it. So one word, which another thread or a signal
     * handler reads whole, holds both the total and, by its sign, whether the timer is open. */
    int64_t ticks;
    uint64_t calls;
    struct tpi_node *parent;
    tpi_map children;
    tp_path *path;
    struct tpi_node *older; /* the thread's nodes, children before their parents */
    uint32_t hook_ticket;
    bool is_adopted; /* it is, or lies inside, a graft that hangs below a timer */
    bool is_repeat;  /* it lies inside a node of the same path, which already has its time */
} tpi_node;

/* Guards paths, names and the list of threads. The hot paths never take it. */
extern TPI_HIDDEN tpi_lock tpi_tree_lock;
extern TPI_HIDDEN tp_path tpi_top;

/* Finds or adds a path. A few more are allowed past the limit for `is_fold`. NULL on failure. */
tp_path *tpi_path_child(tp_path *parent, tpi_name *name, bool is_fold);
/* No path has a number this high. */
enum { TPI_MAX_PATHS = TPI_MAX_TIMERS + 4096 };

/* "main/step/solve". */
void tpi_path_put(tpi_text *text, const tp_path *path);

/* A node's ticks up to `now`; 0 reads the clock if it is needed. */
int64_t tpi_node_ticks(const tpi_node *node, int64_t now);

#endif
