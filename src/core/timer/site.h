/* What the arenas know of the timers: the site, a timer path, that an allocation is charged to. */
#ifndef TPI_TIMER_SITE_H
#define TPI_TIMER_SITE_H

#include "core/timer/thread.h"

/* The caller's site. It may register the thread, or move it under the main thread's timer. */
static inline const tp_path *tpi_site_now(void) {
    return tpi_thread_site()->path;
}

/* The same site, for a caller that may do neither, and take no lock. Asked from its own call of
 * malloc, LLVM's runtime could wait for itself. */
static inline const tp_path *tpi_site_at_a_glance(void) {
    const tpi_thread *thread = tpi_self;
    if (!TPI_ACQUIRE(tp_private_on))
        return &tpi_top;
    if (thread->current != thread->idle)
        return thread->current->path;
    bool is_worker =
        thread->role == TPI_ROLE_WORKER || (!__kmpc_global_num_threads && tpi_openmp_is_worker());
    return is_worker ? TPI_LOAD(tpi_fork_node()->path) : &tpi_top;
}

/* The same site's number, without a call. False: only tpi_site_now can tell. */
TPI_INLINE bool tpi_site_number_now(uint32_t *number) {
    const tpi_thread *thread = tpi_self;
    if (tpi_thread_is_stale(thread) && TPI_LOAD(tp_private_on))
        return false;
    *number = thread->current->path_number;
    return true;
}

/* Both numbers are serial, and 0 outside every timer. */
static inline uint32_t tpi_site_number(const tp_path *site) {
    return site->number;
}

static inline uint32_t tpi_site_name_number(const tp_path *site) {
    return site->key;
}

/* NULL outside every timer. */
static inline const char *tpi_site_name(const tp_path *site) {
    return site->name ? site->name->text : NULL;
}

#endif
