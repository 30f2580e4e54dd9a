/* The hot path. For a literal name it is one probe of the current node's children, two counters and
 * one clock read at each end: no lock, no atomic read-modify-write, no string, no stack frame. */
#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/nesting.h"
#include "core/timer/observe.h"
#include "core/timer/timer.h"

TPI_INLINE bool has_detour(unsigned own) {
    return TPI_UNLIKELY((TPI_LOAD(tpi_detours) | own) & TPI_DETOUR_TIMERS);
}

TPI_INLINE void *start_clock(tpi_node *node) {
    TPI_BUMP(node->calls, 1);
    int64_t total = TPI_LOAD(node->ticks);
    TPI_STORE(node->ticks, total - tpi_counter());
    return node;
}

/* Apart, because its call into OpenMP needs a stack frame. */
TPI_NOINLINE static void *enter_as_leader(tpi_thread *thread, tpi_node *node) {
    tpi_step_into(thread, node);
    return start_clock(node);
}

TPI_INLINE void *begin(uint32_t key, unsigned *slot, const char *text) {
    tpi_thread *thread = tpi_self;
    tpi_node *node = tpi_map_find(&thread->current->children, key);
    if (TPI_UNLIKELY(!node) || tpi_thread_is_stale(thread))
        return tpi_begin_slowly(slot, text);
    if (has_detour(0))
        return TPI_LOAD(thread->handovers) ? tpi_begin_slowly(slot, text)
                                           : tpi_enter_observed(thread, node);
    if (TPI_UNLIKELY(thread->role == TPI_ROLE_LEADER))
        return enter_as_leader(thread, node);
    TPI_PUBLISH(thread->current, node);
    return start_clock(node);
}

TPI_INLINE void leave(tpi_thread *thread, tpi_node *node) {
    if (has_detour(TPI_LOAD(node->detour))) {
        tpi_leave_observed(thread, node);
        return;
    }
    tpi_step_out(thread, node);
    int64_t total = TPI_LOAD(node->ticks);
    TPI_STORE(node->ticks, total + tpi_counter());
}

void *tp_private_begin(unsigned *slot, const char *literal) {
    return begin(TPI_LOAD(*slot), slot, literal);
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

void *tp_private_begin_text(const char *name) {
    const tpi_name *known = name ? tpi_name_find(name, strlen(name)) : NULL;
    return begin(known ? known->id : 0, NULL, name);
}

void tp_begin(const char *name) {
    if (TPI_LOAD(tp_private_on))
        tp_private_begin_text(name);
}

void tp_end(const char *name) {
    if (!TPI_LOAD(tp_private_on))
        return;
    tpi_thread *thread = tpi_self;
    tpi_node *node = thread->current;
    if (TPI_LIKELY(name && !(node->key & TPI_GRAFT) && strcmp(node->path->name->text, name) == 0))
        leave(thread, node);
    else
        tpi_end_slowly(NULL, name);
}

/* The cheapest of a few rounds, on a thread and node that belong to no tree. */
double tpi_timers_cost(void) {
    enum { ROUNDS = 4, PAIRS = 32 };
    tpi_thread thread = {0};
    tpi_node node = {0};
    int64_t least = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start = tpi_clock_now();
        for (int pair = 0; pair < PAIRS; pair++) {
            tpi_step_into(&thread, &node);
            TPI_BUMP(node.calls, 1);
            TPI_BUMP(node.ticks, -tpi_clock_now());
            tpi_step_out(&thread, &node);
            TPI_BUMP(node.ticks, tpi_clock_now());
        }
        int64_t spent = tpi_clock_now() - start;
        least = TPI_MIN(least, spent);
    }
    return (double)least / (double)PAIRS;
}
