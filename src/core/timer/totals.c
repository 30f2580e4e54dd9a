/* A timer's figures while the program runs. */
#include "base/clock.h"
#include "base/error.h"
#include "core/timer/thread.h"

static bool is_outermost(const tpi_node *node) {
    for (const tpi_node *outer = node->parent; outer; outer = outer->parent)
        if (outer->key == node->key)
            return false;
    return true;
}

tp_status tp_timer_totals(const char *name, long long *calls, double *seconds) {
    const tpi_name *known = name ? tpi_name_find(name, strnlen(name, TPI_MAX_NAME_BYTES)) : NULL;
    uint64_t count = 0;
    int64_t ticks = 0;
    const tpi_namesakes *same = known ? tpi_map_find(&tpi_self->by_name, known->id) : NULL;
    for (const tpi_node *node = same ? same->newest : NULL; node; node = node->namesake) {
        const tpi_node *rest = tpi_map_find(&node->children, TPI_GRAFT | node->path_number);
        count += tpi_node_calls(node);
        ticks += is_outermost(node) ? tpi_node_ticks(node, 0) : 0;
        ticks += rest ? tpi_node_ticks(rest, 0) : 0;
    }
    if (calls)
        *calls = (long long)count;
    if (seconds)
        *seconds = ticks ? (double)ticks * tpi_clock_tick_seconds(1e-4) : 0;
    return count ? TP_OK
                 : TPI_FAIL(TP_NOT_FOUND, "this thread has not entered a timer \"%s\"", name);
}
