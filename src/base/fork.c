#include "base/fork.h"

#include <pthread.h>

static struct forked_lock {
    tpi_lock *lock;
    void (*take_more)(void);
    void (*drop_more)(bool in_child);
} by_rank[TPI_LOCK_RANKS];
static tpi_lock list_lock = TPI_LOCK_INIT(TPI_LOCK_FORK);

static void take_all(void) {
    tpi_lock_take(&list_lock);
    for (int rank = 0; rank < TPI_LOCK_RANKS; rank++) {
        if (by_rank[rank].lock)
            tpi_lock_take(by_rank[rank].lock);
        if (by_rank[rank].take_more)
            by_rank[rank].take_more();
    }
}

/* In reverse, so that a signal handler that comes between finds the order kept. */
static void drop_all(bool in_child) {
    for (int rank = TPI_LOCK_RANKS; rank--;) {
        if (by_rank[rank].drop_more)
            by_rank[rank].drop_more(in_child);
        if (by_rank[rank].lock)
            tpi_lock_drop(by_rank[rank].lock);
    }
    tpi_lock_drop(&list_lock);
}

static void drop_in_parent(void) {
    drop_all(false);
}

static void drop_in_child(void) {
    drop_all(true);
}

static void add_handlers(void) {
    pthread_atfork(take_all, drop_in_parent, drop_in_child);
}

void tpi_hold_at_fork(tpi_lock_rank rank, tpi_lock *lock, void (*take_more)(void),
                      void (*drop_more)(bool in_child)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_handlers);
    tpi_lock_take(&list_lock);
    by_rank[rank] = (struct forked_lock){lock, take_more, drop_more};
    tpi_lock_drop(&list_lock);
}
