#include "core/series/recorder.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/hush.h"
#include "base/meter.h"
#include "base/process.h"
#include "core/series/export.h"
#include "core/timer/pause.h"
#include "core/timer/step.h"

#define SLICE_SECONDS 0.01

static tpi_lock lock = TPI_LOCK_INIT(TPI_LOCK_SERIES);
static tpi_diary diary; /* only the pages in use become resident */
static bool (*has_peers)(void);
static bool is_on, has_steps;
static uint64_t missed_steps; /* from signal handlers that could take no lock */

/* Most cuts take no lock. Only the main thread counts them, here, and the diary catches up when it
 * must. `quiet_until` is 0 after a restart, which shuts this way. */
static struct {
    uint64_t steps, quiet_until;
    int64_t end, longest, next_look;
} cuts;

static void restart(tpi_step_kind kind) {
    tpi_hush hush;
    tpi_hush_begin(&hush);
    __atomic_store_n(&diary.is_changing, true, __ATOMIC_SEQ_CST);
    tpi_diary_restart(&diary, kind, kind != TPI_BY_TIME && has_peers());
    TPI_STORE(cuts.quiet_until, 0);
    TPI_STORE(has_steps, kind == TPI_BY_PROGRAM);
    tpi_step_set_alarm(kind == TPI_BY_TIME ? tpi_clock_now() + diary.slice : TPI_NO_ALARM);
    TPI_PUBLISH(diary.is_changing, false);
    tpi_hush_end(&hush);
}

/* A sample of the meter that is under way leaves a look out. */
static void charge(int64_t ticks) {
    if (ticks) {
        tpi_own_cost.set_aside += ticks;
        tpi_meter_charge(ticks);
    }
}

static void on_step(tpi_step_note note) {
    if (TPI_LOAD(tpi_is_paused))
        return;
    if (TPI_UNLIKELY(tpi_was_interrupted())) {
        __atomic_add_fetch(&missed_steps, 1, __ATOMIC_RELAXED);
        return;
    }
    bool is_metered = !tpi_own_cost.is_timing && tpi_meter_is_due(&tpi_own_cost.meter);
    int64_t start = is_metered ? tpi_meter_start() : 0;
    tpi_lock_take(&lock);
    uint64_t steps = 1;
    if (TPI_UNLIKELY(TPI_LOAD(missed_steps)))
        steps += __atomic_exchange_n(&missed_steps, 0, __ATOMIC_RELAXED);
    for (; steps && TPI_LOAD(is_on); steps--) {
        if (TPI_UNLIKELY(diary.kind != TPI_BY_PROGRAM))
            restart(TPI_BY_PROGRAM);
        int64_t now = tpi_clock_now();
        diary.note = steps == 1 ? note : (tpi_step_note){0};
        charge(tpi_diary_step(&diary, now, tpi_counted_ticks(now)));
    }
    tpi_lock_drop(&lock);
    if (is_metered)
        tpi_meter_add(&tpi_own_cost.meter, tpi_meter_stop(start), TPI_METER_LONGEST);
}

static void on_alarm(void) {
    if (tpi_was_interrupted() || !tpi_lock_try(&lock))
        return;
    if (TPI_LOAD(is_on) && diary.kind == TPI_BY_TIME) {
        int64_t now = tpi_clock_now(), at = tpi_counted_ticks(now);
        if (!TPI_LOAD(tpi_is_paused))
            charge(tpi_diary_slice(&diary, now, at));
        int64_t due = TPI_MAX(diary.history.end + diary.slice, diary.next_look);
        tpi_step_set_alarm(now + (due > at ? due - at : diary.slice));
    }
    tpi_lock_drop(&lock);
}

static void count_quiet_cuts(tpi_diary *into) {
    uint64_t until = TPI_ACQUIRE(cuts.quiet_until), steps = TPI_ACQUIRE(cuts.steps);
    if (steps <= until && steps > into->history.steps)
        tpi_diary_skip(into, steps, TPI_LOAD(cuts.end));
}

TPI_NOINLINE static void cut_with_lock(int64_t now) {
    if (tpi_was_interrupted())
        return;
    tpi_lock_take(&lock);
    if (TPI_LOAD(is_on) && diary.kind == TPI_BY_TIME)
        restart(TPI_BY_COLLECTIVE);
    if (TPI_LOAD(is_on) && diary.kind == TPI_BY_COLLECTIVE) {
        const tpi_history *history = &diary.history;
        count_quiet_cuts(&diary);
        charge(tpi_diary_step(&diary, now, tpi_counted_ticks(now)));
        TPI_STORE(cuts.end, history->end);
        TPI_PUBLISH(cuts.steps, history->steps);
        const tpi_step_span *span = &history->spans[history->open];
        cuts.longest = span->slowest.step ? span->slowest.ticks : -1;
        cuts.next_look = diary.next_look;
        if (diary.looked_steps == history->steps || history->steps >= TPI_LOAD(cuts.quiet_until))
            TPI_PUBLISH(cuts.quiet_until, tpi_diary_quiet_until(&diary));
    }
    tpi_lock_drop(&lock);
}

void tpi_series_cut(int64_t now) {
    if (TPI_LOAD(has_steps) || tpi_self != TPI_LOAD(tpi_main_thread) || TPI_LOAD(tpi_is_paused))
        return;
    int64_t at = tpi_counted_ticks(now);
    if (TPI_UNLIKELY(cuts.steps >= TPI_LOAD(cuts.quiet_until) || at - cuts.end > cuts.longest ||
                     at >= cuts.next_look)) {
        cut_with_lock(now);
        return;
    }
    TPI_STORE(cuts.end, at);
    TPI_PUBLISH(cuts.steps, cuts.steps + 1);
}

void tpi_series_start(bool has_memory, bool (*peers)(void)) {
    static const tpi_step_listener listener = {on_step, on_alarm};
    tpi_hold_at_fork(TPI_LOCK_SERIES, &lock, NULL, NULL);
    tpi_lock_take(&lock);
    has_peers = peers;
    diary.slice = (int64_t)(SLICE_SECONDS / tpi_clock_tick_seconds(1e-4) + 0.5);
    tpi_gauges_start(&diary.gauges, tpi_thread_id(), has_memory);
    TPI_STORE(missed_steps, 0);
    restart(TPI_BY_TIME);
    tpi_step_listen(&listener);
    TPI_STORE(is_on, true);
    tpi_lock_drop(&lock);
}

void tpi_series_stop(void) {
    TPI_STORE(is_on, false);
    tpi_step_set_alarm(TPI_NO_ALARM);
}

void tpi_series_follow(tpi_tare_event change) {
    tpi_lock_take(&lock);
    if (change == TPI_RESET) {
        tpi_gauges_start(&diary.gauges, diary.gauges.thread, diary.gauges.has_memory);
        TPI_STORE(missed_steps, 0);
        restart(TPI_BY_TIME);
    } else {
        tpi_gauges_read_queue(&diary.gauges, change == TPI_PAUSE);
    }
    tpi_lock_drop(&lock);
}

/* A shortened snapshot has no memory to spare for a series. */
bool tpi_series_capture(tpi_capture *capture) {
    if (capture->most || !TPI_LOAD(is_on))
        return true;
    tpi_diary *copy = TPI_NEW(&capture->scratch, tpi_diary, 1);
    if (!copy)
        return false;
    tpi_hush hush;
    tpi_hush_begin(&hush);
    bool locked = tpi_lock_take_unless_stuck(&lock, capture->urgent);
    bool is_whole = !TPI_ACQUIRE(diary.is_changing);
    if (is_whole) {
        tpi_diary_copy(copy, &diary);
        count_quiet_cuts(copy);
    }
    is_whole &= !TPI_ACQUIRE(diary.is_changing) && copy->looked_steps == diary.looked_steps;
    if (locked)
        tpi_lock_drop(&lock);
    bool done = !is_whole || tpi_diary_export(copy, capture, has_peers());
    tpi_hush_end(&hush);
    return done;
}
