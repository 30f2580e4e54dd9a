/* The library's side of the hot path: for names made at run time, for programs that inline nothing,
 * and for what the inlined code passes up. It takes the same steps, from tinyprof/private_inline.h:
 * no lock, no atomic read-modify-write, no stack frame. */
#include "core/hooks/detour.h"
#include "core/timer/nesting.h"
#include "core/timer/observe.h"

_Static_assert(offsetof(tpi_node, state) == offsetof(struct tp_private_node, state) &&
                   offsetof(tpi_node, ticks) == offsetof(struct tp_private_node, ticks) &&
                   offsetof(tpi_node, calls) == offsetof(struct tp_private_node, calls) &&
                   offsetof(tpi_node, parent) == offsetof(struct tp_private_node, parent) &&
                   offsetof(tpi_node, children.slots) ==
                       offsetof(struct tp_private_node, children) &&
                   offsetof(tpi_node, children.mask) == offsetof(struct tp_private_node, mask) &&
                   offsetof(tpi_node, counted_key) ==
                       offsetof(struct tp_private_node, counted_key) &&
                   offsetof(tpi_node, timed_key) == offsetof(struct tp_private_node, timed_key) &&
                   offsetof(tpi_thread, ask) == offsetof(struct tp_private_stack, ask) &&
                   offsetof(tpi_thread, answer) == offsetof(struct tp_private_stack, answer) &&
                   sizeof tpi_map_nothing >= sizeof(struct tp_private_node),
               "programs have this layout compiled in");

TPI_INLINE void *enter(tpi_thread *thread, tpi_node *node) {
    return TPI_LIKELY(tp_private_enter((void *)thread, (void *)node, node->key))
               ? node
               : tpi_enter_observed(thread, node);
}

TPI_INLINE void *enter_observed(tpi_thread *thread, tpi_node *node, unsigned *slot,
                                const char *text) {
    return TPI_UNLIKELY(TPI_LOAD(thread->handovers)) || tpi_thread_is_stale(thread)
               ? tpi_begin_slowly(slot, text)
               : tpi_enter_observed(thread, node);
}

/* Apart, because its call into OpenMP needs a stack frame. */
TPI_NOINLINE static void *ask_and_enter(tpi_node *node, unsigned *slot, const char *text) {
    tpi_thread *thread = tpi_self;
    return thread->ask() == thread->answer ? enter(thread, node)
                                           : enter_observed(thread, node, slot, text);
}

TPI_INLINE void *begin(tpi_thread *thread, tpi_node *node, unsigned *slot, const char *text) {
    unsigned detours = TPI_LOAD(tpi_detours);
    if (TPI_LIKELY(!(detours & (TPI_DETOUR_TIMERS | TPI_DETOUR_OPENMP))))
        return enter(thread, node);
    return detours & TPI_DETOUR_TIMERS ? enter_observed(thread, node, slot, text)
                                       : ask_and_enter(node, slot, text);
}

TPI_INLINE void leave(tpi_thread *thread, tpi_node *node) {
    if (TPI_UNLIKELY(!tp_private_exit((void *)thread, (void *)node)))
        tpi_leave_observed(thread, node);
}

void *tp_private_begin(unsigned *slot, const char *literal) {
    tpi_thread *thread = tpi_self;
    tpi_node *node = tpi_map_find(&thread->current->children, TPI_LOAD(*slot));
    return TPI_LIKELY(node) ? begin(thread, node, slot, literal) : tpi_begin_slowly(slot, literal);
}

void tp_private_end(unsigned *slot, const char *literal) {
    tpi_thread *thread = tpi_self;
    if (TPI_LIKELY(thread->current->key == TPI_LOAD(*slot)))
        leave(thread, thread->current);
    else
        tpi_end_slowly(slot, literal);
}

void tp_private_end_scope(void *scope) {
    tpi_thread *thread = tpi_self;
    if (TPI_LIKELY(thread->current == scope))
        leave(thread, scope);
    else
        tpi_end_scope_slowly(scope);
}

TPI_NOINLINE static void *begin_by_hash(const char *name) {
    tpi_thread *thread = tpi_self;
    tpi_node *parent = thread->current;
    const tpi_name *known = name ? tpi_name_find(name, strlen(name)) : NULL;
    tpi_node *node = known ? tpi_map_find(&parent->children, known->id) : NULL;
    if (!node)
        return tpi_begin_slowly(NULL, name);
    if (!node->next_time)
        node->next_time = node;
    if (parent->latest_child)
        parent->latest_child->next_time = node;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    parent->latest_child = node;
    return begin(thread, node, NULL, name);
}

TPI_INLINE void *begin_by_text(const char *name) {
    tpi_node *latest = tpi_self->current->latest_child;
    if (TPI_UNLIKELY(!latest) || TPI_UNLIKELY(!name))
        return begin_by_hash(name);
    tpi_node *guess = latest->next_time;
    if (TPI_UNLIKELY(strcmp(guess->name, name) != 0))
        return begin_by_hash(name);
    guess->parent->latest_child = guess;
    return begin(tpi_self, guess, NULL, name);
}

void *tp_private_begin_text(const char *name) {
    return begin_by_text(name);
}

void tp_begin(const char *name) {
    if (!(TPI_LOAD(tpi_detours) & TPI_DETOUR_OFF))
        begin_by_text(name);
}

void tp_end(const char *name) {
    if (TPI_LOAD(tpi_detours) & TPI_DETOUR_OFF)
        return;
    tpi_thread *thread = tpi_self;
    tpi_node *node = thread->current;
    if (TPI_LIKELY(name && node->name && strcmp(node->name, name) == 0))
        leave(thread, node);
    else
        tpi_end_slowly(NULL, name);
}
