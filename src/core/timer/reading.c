/* A begin subtracts its reading from the node and an end adds it, so the difference gives it back.
 * A hook could use the node in between; then the clock is read again. */
#include "core/timer/reading.h"

#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/thread.h"

static bool is_observed(void) {
    return TPI_LOAD(tpi_detours) & TPI_DETOUR_TIMERS;
}

int64_t tpi_timer_begin_reading(unsigned *slot, const char *literal, void **scope) {
    const tpi_node *node = tpi_map_find(&tpi_self->current->children, TPI_LOAD(*slot));
    int64_t before = node ? TPI_LOAD(node->ticks) : 0;
    *scope = TPI_LOAD(tp_private_on) ? tp_private_begin(slot, literal) : NULL;
    if (node && node == *scope && TPI_LOAD(node->is_pinned) && !is_observed())
        return before - TPI_LOAD(node->ticks);
    if (*scope == tpi_self->current) /* the add-on reads the clock anyway */
        tpi_node_pin(*scope);
    return tpi_clock_now();
}

int64_t tpi_timer_end_reading(void *scope) {
    const tpi_node *node = tpi_self->current;
    int64_t before = TPI_LOAD(node->ticks);
    bool is_plain = node == scope && TPI_LOAD(node->state) == TP_PRIVATE_TIMED;
    if (scope)
        tp_private_end_scope(scope);
    return is_plain ? TPI_LOAD(node->ticks) - before : tpi_clock_now();
}
