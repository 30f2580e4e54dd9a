/* The hot path lists nothing. So in a lap, `ask` sends it to the library until all children of the
 * current node are listed. They are all listed once as many calls have come that way as there are
 * children, which keeps both kinds of cost in proportion to the calls. */
#include "core/timer/lap.h"

#include "core/hooks/detour.h"

static int ask_in_lap(void) {
    const tpi_thread *thread = tpi_self;
    bool is_listed = thread->current->lap.children_listed_in == thread->lap.number;
    return is_listed && !tpi_thread_is_stale(thread) ? thread->answer : -1;
}

/* The library may not see the runtime, as when dlopen brought it. Then no thread has a role yet,
 * and the fork point is kept here. */
bool tpi_laps_join(bool leads) {
    tpi_thread *thread = leads || !tpi_self->lap.is_on ? tpi_thread_ready() : tpi_self;
    if (!thread)
        return false;
    if (!leads && thread->role == TPI_ROLE_PLAIN && thread->current == &thread->root)
        tpi_thread_set_role(thread, TPI_ROLE_WORKER);
    if (leads && thread->role == TPI_ROLE_PLAIN)
        TPI_PUBLISH(tpi_fork_point.kept, thread->current);
    if (!(TPI_LOAD(tpi_detours) & TPI_DETOUR_OPENMP))
        tpi_detour_set(TPI_DETOUR_OPENMP, true);
    if (!thread->lap.is_on)
        thread->lap.usual_ask = thread->ask;
    thread->lap.outside = leads ? thread->current : NULL;
    thread->lap.is_on = true;
    thread->ask = ask_in_lap;
    return true;
}

void tpi_laps_leave(void) {
    tpi_thread *thread = tpi_self;
    if (!thread->lap.is_on)
        return;
    thread->lap.is_on = false;
    thread->ask = thread->lap.usual_ask;
    if (thread->role == TPI_ROLE_PLAIN)
        TPI_PUBLISH(tpi_fork_point.kept, NULL);
}

static void list(tpi_thread *thread, tpi_node *node, int64_t now) {
    if (node->lap.listed_in == thread->lap.number || node->key & TPI_GRAFT || node->is_repeat)
        return;
    node->lap.listed_in = thread->lap.number;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); /* a handler's timer must not list it again */
    node->lap.ticks_before = tpi_node_all_ticks(node, now);
    node->lap.next = thread->lap.listed;
    thread->lap.listed = node;
}

static bool is_inside(const tpi_thread *thread, const tpi_node *node) {
    return node && node != thread->lap.outside;
}

void tpi_lap_start(int64_t now) {
    tpi_thread *thread = tpi_self;
    thread->lap.number++;
    thread->lap.listed = NULL;
    for (tpi_node *node = thread->current; is_inside(thread, node); node = node->parent)
        list(thread, node, now);
}

void tpi_lap_leave_out(int64_t ticks) {
    const tpi_thread *thread = tpi_self;
    for (tpi_node *node = thread->current; is_inside(thread, node); node = node->parent)
        node->lap.ticks_before += ticks;
}

void tpi_lap_each(int64_t now, void (*visit)(void *user, const tp_path *path, int64_t ticks),
                  void *user) {
    for (const tpi_node *node = tpi_self->lap.listed; node; node = node->lap.next) {
        int64_t ticks = tpi_node_all_ticks(node, now) - node->lap.ticks_before;
        if (ticks > 0)
            visit(user, node->path, ticks);
    }
}

void tpi_lap_note(tpi_thread *thread, tpi_node *node) {
    tpi_node *parent = node->parent;
    list(thread, node, 0);
    if (parent->lap.children_listed_in == thread->lap.number ||
        ++parent->lap.detours < parent->children.count)
        return;
    uint32_t at = 0;
    for (tpi_node *child; (child = tpi_map_next(&parent->children, &at));)
        list(thread, child, 0);
    parent->lap.detours = 0;
    parent->lap.children_listed_in = thread->lap.number;
}
