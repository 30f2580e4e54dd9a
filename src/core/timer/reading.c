/* A plain call takes the hot path's steps, which give their readings. In any other, a begin has
 * subtracted its reading from the node, so the difference gives it back. A hook could use the node
 * in between; then the clock is read again. */
#include "core/timer/reading.h"

#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/thread.h"

static bool is_observed(void) {
    return TPI_LOAD(tpi_detours) & TPI_DETOUR_TIMERS;
}

TPI_NOINLINE static int64_t begin_in_general(unsigned *slot, const char *literal, void **scope) {
    const tpi_node *node = tpi_map_find(&tpi_self->current->children, TPI_LOAD(*slot));
    int64_t before = node ? TPI_LOAD(node->ticks) : 0;
    *scope = TPI_LOAD(tp_private_on) ? tp_private_begin(slot, literal) : NULL;
    if (node && node == *scope && TPI_LOAD(node->is_pinned) && !is_observed())
        return before - TPI_LOAD(node->ticks);
    if (*scope == tpi_self->current) /* the add-on reads the clock anyway */
        tpi_node_pin(*scope);
    return tpi_clock_now();
}

/* A node's first call is refused here, and so pins it. */
TPI_INLINE int64_t begin_reading(unsigned *slot, const char *literal, void **scope) {
    struct tp_private_stack *stack = (void *)tpi_self;
    uint32_t key = TPI_LOAD(*slot);
    struct tp_private_node *node = (void *)tpi_map_find(&tpi_self->current->children, key);
    if (TPI_UNLIKELY(!node || TPI_LOAD(node->counted_key) == key ||
                     !tp_private_may_time(node, key)))
        return begin_in_general(slot, literal, scope);
    *scope = node;
    return tp_private_push_timed(stack, node);
}

/* Apart, because its call into OpenMP needs a stack frame. */
TPI_NOINLINE static int64_t ask_and_begin(unsigned *slot, const char *literal, void **scope) {
    return tpi_self->ask() == tpi_self->answer ? begin_reading(slot, literal, scope)
                                               : begin_in_general(slot, literal, scope);
}

int64_t tpi_timer_begin_reading(unsigned *slot, const char *literal, void **scope) {
    unsigned detours = TPI_LOAD(tpi_detours);
    if (TPI_UNLIKELY(detours & (TPI_DETOUR_TIMERS | TPI_DETOUR_OFF)))
        return begin_in_general(slot, literal, scope);
    return detours & TPI_DETOUR_OPENMP ? ask_and_begin(slot, literal, scope)
                                       : begin_reading(slot, literal, scope);
}

/* A measured call's readings come after its end, and are no part of it. */
TPI_NOINLINE static int64_t end_in_general(void *scope) {
    const tpi_node *node = tpi_self->current;
    int64_t before = TPI_LOAD(node->ticks);
    bool is_watched =
        node == scope && TPI_LOAD(node->state) == (TP_PRIVATE_TIMED | TPI_STATE_WATCHED);
    if (scope)
        tp_private_end_scope(scope);
    return is_watched ? TPI_LOAD(node->ticks) - before : tpi_clock_now();
}

int64_t tpi_timer_end_reading(void *scope) {
    tpi_thread *thread = tpi_self;
    tpi_node *node = thread->current;
    if (TPI_UNLIKELY(node != scope || TPI_LOAD(node->state) != TP_PRIVATE_TIMED))
        return end_in_general(scope);
    int64_t now = tp_private_stop_clock((void *)node);
    tp_private_pop((void *)thread, (void *)node);
    return now;
}
