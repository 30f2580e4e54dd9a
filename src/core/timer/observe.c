#include "core/timer/observe.h"

#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/budget.h"
#include "core/timer/device.h"
#include "core/timer/lap.h"
#include "core/timer/level.h"
#include "core/timer/step.h"

static void set_state(tpi_node *node, uint32_t state) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    TPI_STORE(node->state, state);
    TPI_ADD(node->calls, 1);
}

/* Hooks and devices must see each call's time. */
static bool is_only_counted(tpi_thread *thread, tpi_node *node, unsigned detours) {
    if (detours & (TPI_DETOUR_TIMER_HOOKS | TPI_DETOUR_SYNCHRONIZE))
        return false;
    if (!tpi_node_is_counted(node) && node->calls % TP_PRIVATE_REVIEW_PERIOD == 0)
        tpi_review(thread, node);
    return tpi_node_is_counted(node);
}

TPI_INLINE void *start_timed(tpi_thread *thread, tpi_node *node, unsigned detours, bool watched) {
    bool observed = detours & TPI_DETOUR_TIMERS || tpi_node_ends_step(node);
    set_state(node, TP_PRIVATE_TIMED | (observed ? TPI_STATE_OBSERVED : 0) |
                        (watched ? TPI_STATE_WATCHED : 0));
    node->hook_ticket = 0; /* if a hook throws, some sets have not seen the begin */
    if (watched)
        tpi_level_begin(thread, node);
    int64_t now = tpi_clock_now();
    TPI_ADD(node->ticks, -now);
    if (detours & TPI_DETOUR_TIMER_HOOKS && !TPI_LOAD(tpi_is_paused))
        node->hook_ticket = tpi_hooks_begin(node->name, now);
    return node;
}

TPI_NOINLINE static void *enter_in_general(tpi_thread *thread, tpi_node *node, unsigned detours) {
    if (TPI_UNLIKELY(detours & TPI_DETOUR_SYNCHRONIZE))
        tpi_device_synchronize();
    if (TPI_UNLIKELY(thread->lap.is_on))
        tpi_lap_note(thread, node);
    bool counted = is_only_counted(thread, node, detours);
    tpi_step_into(thread, node);
    if (!counted)
        return start_timed(thread, node, detours, TPI_LOAD(node->is_watched));
    set_state(node, TP_PRIVATE_COUNTED);
    return node;
}

/* A short timer with hooks, such as the timeline's, has a path with fewer registers to save. */
void *tpi_enter_observed(tpi_thread *thread, tpi_node *node) {
    unsigned detours = TPI_LOAD(tpi_detours);
    if ((detours & TPI_DETOUR_TIMERS) != TPI_DETOUR_TIMER_HOOKS || thread->lap.is_on ||
        TPI_LOAD(node->is_watched))
        return enter_in_general(thread, node, detours);
    tpi_step_into(thread, node);
    return start_timed(thread, node, TPI_DETOUR_TIMER_HOOKS, false);
}

int64_t tpi_leave_observed(tpi_thread *thread, tpi_node *node) {
    uint32_t state = TPI_LOAD(node->state);
    unsigned detours = state & TPI_STATE_OBSERVED ? TPI_LOAD(tpi_detours) : 0;
    if (TPI_UNLIKELY(detours & TPI_DETOUR_SYNCHRONIZE))
        tpi_device_synchronize();
    int64_t now = tpi_clock_now();
    if (TPI_LIKELY(state & TP_PRIVATE_TIMED))
        TPI_ADD(node->ticks, now);
    if (state & TPI_STATE_WATCHED)
        tpi_level_end(thread, node, now);
    tpi_step_out(thread, node);
    if (detours & TPI_DETOUR_TIMER_HOOKS)
        tpi_hooks_end(node->name, now, node->hook_ticket);
    if (TPI_UNLIKELY(tpi_node_ends_step(node)))
        tpi_step_timer_ended(thread, node);
    tpi_step_notice_time(now);
    return now;
}
