/* The start of a run, and the ends of its threads and sections. */
#include "core/timer/timer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "core/hooks/hooks.h"
#include "core/timer/budget.h"
#include "core/timer/census.h"
#include "core/timer/cost.h"
#include "core/timer/drawn.h"
#include "core/timer/level.h"
#include "core/timer/measure.h"
#include "core/timer/mistake.h"
#include "core/timer/nesting.h"
#include "core/timer/pause.h"
#include "core/timer/takes.h"
#include "core/timer/tally.h"

#include <pthread.h>

static double call_ticks;

static void end_own_timers(void) {
    tpi_thread *thread = tpi_self;
    tpi_unwind_to(thread, thread->idle ? thread->idle : &thread->root);
}

/* Gives whether the thread had any call. */
static bool move_figures_to_paths(const tpi_thread *thread) {
    bool any = false, is_sample = tpi_drawn_is_open() && !tpi_takes_have_seen(thread);
    for (const tpi_node *node = tpi_sum_nodes(thread, 0, (tpi_sums){0}); node; node = node->older) {
        tp_path *path = node->path;
        if (!path->ended)
            continue;
        any |= path->ended->ending.calls != 0;
        if (is_sample)
            tpi_sum_is_synchronized(&path->ended->ending);
        tpi_tally_add(&path->ended->tally, &path->ended->ending);
        TPI_PUBLISH(path->last_ended, thread->life);
        path->ended->ending = (tpi_sum){0};
    }
    return any;
}

static void end_thread(void *record) {
    tpi_thread *thread = record;
    end_own_timers();
    tpi_thread_detach(thread);
    tpi_census_end_thread();
    tpi_hush hush;
    tpi_tree_enter(&hush);
    if (thread != tpi_main_thread) {
        tpi_costs_keep(thread);
        tpi_thread_recycle(thread, move_figures_to_paths(thread));
    }
    tpi_tree_leave(&hush);
}

static tpi_hush fork_hush;

static void take_for_fork(void) {
    tpi_tree_enter(&fork_hush);
}

static void drop_after_fork(bool in_child) {
    (void)in_child;
    tpi_tree_leave(&fork_hush);
}

static void set_up(void) {
    tpi_clock_init();
    if (tpi_clock_wish_is_unknown())
        tpi_warn("TINYPROF_CLOCK is ignored: it is not auto, counter or system");
    tpi_threads_set_up(end_thread);
    tpi_hold_at_fork(TPI_LOCK_TIMER_TREE, NULL, take_for_fork, drop_after_fork);
}

bool tpi_timers_start(const tpi_timer_options *options) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    if (!tpi_name_intern(TPI_FOLD_NAME) || !tpi_threads_start_run(options->signal_stacks))
        return false;
    tpi_limits_start_run();
    tpi_mistakes_start_run();
    tpi_detour_set(TPI_DETOUR_SLOW_CLOCK, !tpi_clock_is_counter);
    tpi_detour_set(TPI_DETOUR_HANDOVER, false);
    tpi_drawn_start_run(options->synchronize, options->synchronize_fraction);
    call_ticks = tpi_costs_measure();
    tpi_costs_forget();
    tpi_levels_start((int64_t)call_ticks);
    tpi_measures_start_run();
    tpi_census_start_run();
    tpi_budget_start(options->max_overhead / 100, call_ticks, true);
    return true;
}

double tpi_timers_cost(void) {
    return call_ticks;
}

void tpi_timers_stop(void) {
    tpi_budget_stop();
    end_own_timers();
}

void tpi_timers_switch(bool on) {
    tpi_detour_set(TPI_DETOUR_OFF, !on);
}

bool tpi_timers_on_main_thread(void) {
    return tpi_self == TPI_LOAD(tpi_main_thread);
}

bool tpi_timers_were_used(void) {
    return tpi_path_count() > 1;
}

void tpi_mark_extra_end(const tp_path *path) {
    tpi_mistake_count((tp_path *)path, TPI_ENDED_TWICE, 1);
}

/* A section is booked as the work of one thread that has ended. */
void tpi_section_add(const char *name, int64_t since) {
    int64_t ticks = tpi_unpaused_now() - since, most = tpi_counted_ticks(tpi_clock_now());
    ticks = TPI_MIN(ticks, most);
    bool counts = TPI_ACQUIRE(tp_private_on) && (ticks > 0 || !TPI_LOAD(tpi_is_paused));
    tp_path *path = counts ? tpi_path_at_top(name) : NULL;
    if (!path)
        return;
    tpi_hush hush;
    tpi_tree_enter(&hush);
    if (tpi_path_ended(path)) {
        tpi_tally *tally = &path->ended->tally;
        tpi_sum sum = {tally->calls + 1,
                       .of = {[TPI_INCLUSIVE] = tally->of[TPI_INCLUSIVE].max + TPI_MAX(ticks, 0)}};
        *tally = (tpi_tally){0};
        tpi_tally_add(tally, &sum);
    }
    tpi_tree_leave(&hush);
}
