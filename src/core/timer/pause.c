#include "core/timer/pause.h"

#include "base/clock.h"
#include "base/process.h"
#include "core/hooks/hooks.h"
#include "core/timer/cost.h"
#include "core/timer/estimate.h"
#include "core/timer/measure.h"

static tpi_tare run_ticks, cpu_time, steps, unpaused_clock;

void tpi_pauses_start_run(int64_t start, int64_t cpu_nanoseconds) {
    tpi_tare_change(&unpaused_clock, start, TPI_RESUME);
    tpi_tare_change(&run_ticks, start, TPI_RESET);
    tpi_tare_change(&cpu_time, cpu_nanoseconds, TPI_RESET);
    tpi_tare_change(&steps, 0, TPI_RESET);
    TPI_PUBLISH(tpi_is_paused, false);
}

/* A call that is under way when counting begins is counted, so that no time is without a call. */
static void change_calls(tpi_node *node, tpi_tare_event change) {
    tpi_tare *tare = &node->calls_tare;
    int64_t calls = (int64_t)TPI_LOAD(node->calls);
    bool began_in_pause = calls != tare->kept + tare->left_out;
    bool counts_anew = change == TPI_RESET || (change == TPI_RESUME && began_in_pause);
    tpi_tare_change(tare, calls - (counts_anew && tpi_node_is_open(node)), change);
}

static void change_node(tpi_node *node, int64_t now, tpi_tare_event change) {
    change_calls(node, change);
    tpi_tare_change(&node->ticks_tare, tpi_node_all_ticks(node, now), change);
    if (change == TPI_RESET)
        tpi_estimate_reset(node);
}

void tpi_timers_change(tpi_tare_event change) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    int64_t now = tpi_clock_now();
    for (tpi_thread *thread = tpi_threads; thread; thread = thread->next) {
        change_node(&thread->root, now, change);
        for (tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older)
            change_node(node, now, change);
    }
    tpi_measures_change(change, now);
    tpi_tare_change(&run_ticks, now, change);
    tpi_tare_change(&cpu_time, tpi_process_cpu_nanoseconds(), change);
    tpi_tare_change(&steps, tpi_hooks_steps(), change);
    if (change == TPI_RESET) {
        tpi_paths_forget_figures();
        tpi_costs_forget();
        tpi_threads_ended = 0;
    } else {
        tpi_tare_change(&unpaused_clock, now, change);
        TPI_PUBLISH(tpi_is_paused, change == TPI_PAUSE);
    }
    tpi_tree_leave(&hush);
}

int64_t tpi_counted_ticks(int64_t now) {
    return TPI_MAX(tpi_tare_read(&run_ticks, now), 0);
}

double tpi_counted_cpu_seconds(void) {
    return 1e-9 * (double)TPI_MAX(tpi_tare_read(&cpu_time, tpi_process_cpu_nanoseconds()), 0);
}

uint64_t tpi_counted_steps(void) {
    return (uint64_t)TPI_MAX(tpi_tare_read(&steps, tpi_hooks_steps()), 0);
}

int64_t tpi_unpaused_now(void) {
    return tpi_tare_read(&unpaused_clock, tpi_clock_now());
}
