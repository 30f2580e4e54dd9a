#include "core/timer/takes.h"

#define MOST_TICKS 1e17 /* so that sums of them cannot overflow */

static bool has_looked;

/* A node without a take was not there at any earlier look, so zeros are right for it. */
static bool look_at(tpi_thread *thread, tpi_node *node, tpi_border border, int64_t now) {
    if (!node->take)
        TPI_PUBLISH(node->take, TPI_NEW(&thread->takes, tpi_take, 1));
    tpi_take *take = node->take;
    if (!take)
        return false;
    take->was_seen = true;
    tpi_take_part reading = {tpi_node_ticks(node, now), (int64_t)tpi_node_calls(node)};
    if (border == TPI_FIRST_STEP_ENDS) {
        take->first = reading;
    } else if (border == TPI_DRAWN_STEP_BEGINS) {
        take->before = reading;
        take->was_open = tpi_node_is_open(node);
    } else {
        tpi_take_part part = {reading.ticks - take->before.ticks,
                              reading.calls - take->before.calls};
        take->sum.ticks += part.ticks;
        take->sum.calls += part.calls;
        if (border == TPI_LONGEST_DRAWN_STEP_ENDS)
            take->longest = part;
        take->spans_steps |= take->was_open || tpi_node_is_open(node);
    }
    return true;
}

/* They began on the hot path, but must end as the step's other timers do. */
static void observe_open_timers(void) {
    for (tpi_node *node = tpi_self->current; node; node = node->parent) {
        if (!node->name || !(node->state & TP_PRIVATE_TIMED) || node->state & TPI_STATE_OBSERVED)
            continue;
        node->hook_ticket = 0;
        TPI_STORE(node->state, node->state | TPI_STATE_OBSERVED);
    }
}

bool tpi_takes_look(tpi_border border, int64_t now) {
    has_looked = true;
    if (border == TPI_DRAWN_STEP_BEGINS)
        observe_open_timers();
    for (tpi_thread *thread = tpi_threads; thread; thread = thread->next)
        for (tpi_node *node = thread->alive ? TPI_ACQUIRE(thread->newest) : NULL; node;
             node = node->older)
            if (node->name && !look_at(thread, node, border, thread == tpi_self ? now : 0))
                return false;
    return true;
}

void tpi_takes_forget(void) {
    for (const tpi_thread *thread = tpi_threads; thread && has_looked; thread = thread->next)
        for (const tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older)
            if (node->take)
                *node->take = (tpi_take){0};
    has_looked = false;
}

bool tpi_takes_have_seen(const tpi_thread *thread) {
    const tpi_node *node = TPI_ACQUIRE(thread->newest);
    while (node && !(node->take && node->take->was_seen))
        node = node->older;
    return node;
}

bool tpi_node_was_synchronized(const tpi_node *node) {
    const tpi_take *take = TPI_ACQUIRE(node->take);
    return take && (take->sum.calls > 0 || take->spans_steps);
}

/* Whether step 1 is unlike the others for this timer. It then counts with the time that it had. */
static bool has_start_up(const tpi_take *take, const tpi_take_scale *scale) {
    int64_t steps = (int64_t)scale->synchronized_steps;
    return take->first.ticks > 2 * scale->synchronized_ticks / steps ||
           take->first.calls > 1 + 2 * take->sum.calls / steps || !take->sum.calls;
}

/* Calls are known exactly, so a timer that runs in every tenth step comes out right however often
 * it was drawn. One that lasts from step to step goes by the steps. */
int64_t tpi_take_scaled(const tpi_node *node, const tpi_node *by, const tpi_take_scale *scale,
                        int64_t now) {
    if (!tpi_node_was_synchronized(by))
        return tpi_node_ticks(node, now);
    const tpi_take *take = TPI_ACQUIRE(node->take), *rule = by->take;
    if (!take)
        return 0;
    bool keeps_first = has_start_up(rule, scale);
    bool keeps_longest =
        scale->has_freak && (rule->spans_steps || rule->sum.calls > rule->longest.calls);
    int64_t odd_ticks = keeps_longest ? take->longest.ticks : 0;
    int64_t odd_calls = keeps_longest ? rule->longest.calls : 0;
    int64_t calls = (int64_t)tpi_node_calls(by) - (keeps_first ? rule->first.calls : 0) - odd_calls;
    double factor = rule->spans_steps ? (double)(scale->steps - keeps_first - keeps_longest) /
                                            (double)(scale->synchronized_steps - keeps_longest)
                                      : (double)calls / (double)(rule->sum.calls - odd_calls);
    double ticks = TPI_MIN(factor * (double)(take->sum.ticks - odd_ticks) + 0.5, MOST_TICKS);
    return (int64_t)ticks + odd_ticks + (keeps_first ? take->first.ticks : 0);
}
