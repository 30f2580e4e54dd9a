#include "core/timer/repair.h"

#include "base/clock.h"
#include "base/error.h"
#include "core/hooks/hooks.h"
#include "core/timer/mistake.h"
#include "core/timer/observe.h"

/* A thread changes only its own nodes. So one that ends another's scope, as a coroutine may, notes
 * the time on the node. All threads then take a detour, until the owner has come by to leave it. */
static void count_handovers(tpi_thread *owner, int change) {
    TPI_BUMP(owner->handovers, change);
    bool any = false;
    for (const tpi_thread *thread = tpi_threads; thread && !any; thread = thread->next)
        any = thread->handovers;
    tpi_detour_set(TPI_DETOUR_HANDOVER, any);
}

int64_t tpi_take_handover(tpi_thread *thread, tpi_node *node) {
    tpi_hush hush;
    if (!TPI_LOAD(node->ended_at))
        return 0;
    tpi_tree_enter(&hush);
    int64_t at = __atomic_exchange_n(&node->ended_at, 0, __ATOMIC_RELAXED);
    count_handovers(thread, at ? -1 : 0);
    tpi_tree_leave(&hush);
    return at;
}

void tpi_cut_short(tpi_thread *thread) {
    tpi_node *node = thread->current;
    int64_t ended_at = tpi_take_handover(thread, node), now = tpi_leave_observed(thread, node);
    if (ended_at) {
        TPI_BUMP(node->ticks, node->state & TP_PRIVATE_TIMED ? ended_at - now : 0);
        return;
    }
    tpi_mistake_count(node->path, TPI_CUT_SHORT, 1);
    thread->cuts[thread->cut_count++ % TPI_CUTS_KEPT] = (tpi_cut){node, now};
}

void tpi_catch_up(tpi_thread *thread) {
    while (TPI_LOAD(thread->current->ended_at))
        tpi_cut_short(thread);
}

static bool is_meant(const tpi_node *node, const tpi_name *name, const void *scope) {
    return node && (name ? node->key == name->id : node == scope);
}

/* The rest of a timer that was cut short goes on a graft below it, so that the timer which ended
 * first does not lose that time from its own. */
static bool end_late(tpi_thread *thread, const tpi_name *name, const void *scope) {
    for (unsigned i = 1; i <= TPI_CUTS_KEPT; i++) {
        tpi_cut *cut = &thread->cuts[(thread->cut_count - i) % TPI_CUTS_KEPT];
        if (!is_meant(cut->node, name, scope))
            continue;
        tp_path *path = cut->node->path;
        int64_t rest = tpi_clock_now() - cut->at;
        tpi_node *graft = tpi_thread_node(thread, cut->node, TPI_GRAFT | path->number, path);
        cut->node = NULL;
        if (graft) {
            TPI_BUMP(graft->ticks, rest);
            tpi_mistake_count(path, TPI_CUT_SHORT, -1);
            tpi_mistake_count(path, TPI_OVERLAPPED, 1);
        }
        return true;
    }
    return false;
}

/* Gives the path of such a timer that another thread has open, or NULL. Only a scope says for sure
 * which call it ends: threads may share a name. */
static tp_path *end_elsewhere(const tpi_thread *self, const tpi_name *name, const void *scope) {
    int64_t now = tpi_clock_now();
    tp_path *path = NULL;
    tpi_hush hush;
    tpi_tree_enter(&hush);
    for (tpi_thread *thread = tpi_threads; thread && !path; thread = thread->next) {
        tpi_node *node = thread != self && thread->alive ? TPI_ACQUIRE(thread->current) : NULL;
        while (node && !is_meant(node, name, scope))
            node = TPI_LOAD(node->parent);
        path = node ? node->path : NULL;
        if (node && scope && !__atomic_exchange_n(&node->ended_at, now, __ATOMIC_RELAXED))
            count_handovers(thread, 1);
    }
    tpi_tree_leave(&hush);
    if (path)
        tpi_mistake_count(path, scope ? TPI_MOVED : TPI_LEFT_OPEN, 1);
    return path;
}

void tpi_end_absent_name(tpi_thread *thread, tpi_name *name) {
    if (end_late(thread, name, NULL))
        return;
    const tpi_node *current = thread->current, *ended = tpi_map_find(&current->children, name->id);
    if (ended && ended->calls)
        tpi_mistake_count(ended->path, TPI_ENDED_TWICE, 1);
    else
        end_elsewhere(thread, name, NULL);
    if (!tpi_mistake_is_new(name) || !tpi_mistake_take_warning())
        return;
    if (current->key & TPI_GRAFT)
        tpi_warn("timer \"%.400s\" ended, but no timer is open on this thread; ignored",
                 name->text);
    else
        tpi_warn("timer \"%.400s\" ended, but it is not open (\"%.400s\" is); ignored", name->text,
                 current->path->name->text);
}

/* If it is nowhere, a repair has ended it, or the end of its run. */
void tpi_end_absent_scope(tpi_thread *thread, const void *scope) {
    if (!TPI_LOAD(tp_private_on) || end_late(thread, NULL, scope))
        return;
    const tp_path *path = end_elsewhere(thread, NULL, scope);
    if (path && tpi_mistake_is_new(path->name) && tpi_mistake_take_warning())
        tpi_warn("timer \"%.400s\" ended on another thread than it began on", path->name->text);
}
