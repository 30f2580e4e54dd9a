/* A timer's figures while the program runs. */
#include "base/clock.h"
#include "base/error.h"
#include "core/timer/estimate.h"

static bool is_outermost(const tpi_node *node) {
    for (const tpi_node *outer = node->parent; outer; outer = outer->parent)
        if (outer->key == node->key)
            return false;
    return true;
}

typedef struct total {
    uint32_t key;
    int64_t ticks;
} total;

static void add_estimate(void *user, const tpi_node *node, int64_t ticks, int64_t error) {
    total *sum = user;
    (void)error;
    sum->ticks += node->key == sum->key && is_outermost(node) ? ticks : 0;
}

static int64_t estimated_ticks(uint32_t key) {
    total sum = {key, 0};
    tpi_hush hush;
    tpi_tree_enter(&hush);
    tpi_estimates_each(tpi_self, 0, add_estimate, &sum);
    tpi_tree_leave(&hush);
    return sum.ticks;
}

/* A program may steer by these figures, so the timer is timed from now on. */
tp_status tp_timer_totals(const char *name, long long *calls, double *seconds) {
    const tpi_name *known = name ? tpi_name_find(name, strnlen(name, TPI_MAX_NAME_BYTES)) : NULL;
    uint64_t count = 0;
    int64_t ticks = 0;
    const tpi_namesakes *same = known ? tpi_map_find(&tpi_self->by_name, known->id) : NULL;
    bool is_estimate = false;
    for (tpi_node *node = same ? same->newest : NULL; node; node = node->namesake) {
        const tpi_node *rest = tpi_map_find(&node->children, TPI_GRAFT | node->path_number);
        tpi_node_pin(node);
        is_estimate |= tpi_estimate_of(node) && node->estimate->has_counted_calls;
        count += tpi_node_calls(node);
        ticks += is_outermost(node) ? tpi_node_ticks(node, 0) : 0;
        ticks += rest ? tpi_node_ticks(rest, 0) : 0;
    }
    ticks += is_estimate ? estimated_ticks(known->id) : 0;
    if (calls)
        *calls = (long long)count;
    if (seconds)
        *seconds = ticks ? (double)ticks * tpi_clock_tick_seconds(1e-4) : 0;
    return count ? TP_OK
                 : TPI_FAIL(TP_NOT_FOUND, "this thread has not entered a timer \"%s\"", name);
}
