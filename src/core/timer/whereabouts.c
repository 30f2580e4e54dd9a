#include "core/timer/whereabouts.h"

#include "core/profile/flatten.h"
#include "core/timer/thread.h"

/* gcc's runtime only reads the thread's own data. LLVM's would enrol the thread. */
static bool is_known_worker(void) {
    return !__kmpc_global_num_threads && tpi_openmp_is_worker();
}

tpi_whereabouts tpi_whereabouts_of_caller(bool is_worker) {
    const tpi_thread *thread = tpi_self;
    const tpi_node *node = TPI_ACQUIRE(thread->current);
    if (!TPI_ACQUIRE(tp_private_on))
        return (tpi_whereabouts){&tpi_top, false};
    bool is_enrolled = TPI_LOAD(thread->root.path) != NULL;
    bool is_idle = node == TPI_LOAD(thread->idle);
    if (is_idle && (is_enrolled || is_worker || is_known_worker()))
        node = tpi_fork_node();
    else if (node == &thread->fold && thread->fold_row)
        node = thread->fold_row;
    const tp_path *path = TPI_ACQUIRE(node->path);
    return (tpi_whereabouts){path ? path : &tpi_top, !is_idle && TPI_LOAD(node->is_pinned) &&
                                                         node->name && tpi_is_mpi_name(node->name)};
}
