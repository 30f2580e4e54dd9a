/* The one thread that does whatever goes by the time of day. It exists only while it has a task,
 * takes no signal, and does not keep the process alive. A forked child starts with none. */
#ifndef TPI_BASE_WATCHER_H
#define TPI_BASE_WATCHER_H

#include <stdint.h>

/* The thread's, as the kernel shows it. */
#define TPI_WATCHER_NAME "tinyprof-watch"

typedef enum tpi_watch {
    TPI_WATCH_SAMPLES,
    TPI_WATCH_CHECKPOINTS,
    TPI_WATCH_THREADS,
    TPI_WATCH_HANGS,
    TPI_WATCHES
} tpi_watch;

/* Calls `task` after that many nanoseconds, and then each time after as many as it gave. Gives 0 or
 * an errno value. */
int tpi_watcher_add(tpi_watch watch, int64_t (*task)(void), int64_t nanoseconds);
/* Waits for any task that is running. */
void tpi_watcher_remove(tpi_watch watch);
/* The kernel's id of the thread, or 0. Safe in a signal handler. */
long tpi_watcher_id(void);

#endif
