#include "core/timer/level.h"

#include "base/clock.h"
#include "base/meter.h"
#include "core/timer/measure.h"

/* In microseconds, which the clock knows only roughly without waiting. */
enum {
    SHORT_CALL = 20, /* watching a shorter one costs more than 0.1 % */
    MIDDLING_CALL = 1000,
    LONG_CALL = 7500,
    SAMPLE_GAP = 50000 /* of a middling timer's own time, between its measured calls */
};
enum { WATCHED_IN_A_BURST = 16384, CALLS_PER_CHARGE = 256 };

static int64_t microsecond; /* 0: nothing is watched */
static int64_t watching_ticks;

void tpi_levels_start(int64_t call_ticks) {
    TPI_STORE(watching_ticks, call_ticks);
    TPI_STORE(microsecond, tpi_clock_ticks_per_microsecond());
}

void tpi_levels_stop(void) {
    TPI_STORE(microsecond, 0);
}

void tpi_level_review(tpi_node *node, int64_t mean) {
    int64_t unit = TPI_LOAD(microsecond);
    if (unit && mean >= SHORT_CALL * unit && !TPI_LOAD(node->is_watched))
        tpi_node_watch(node, true);
}

void tpi_level_begin(tpi_thread *thread, tpi_node *node) {
    TPI_STORE(node->ticks_before, TPI_LOAD(node->ticks));
    uint8_t left = TPI_LOAD(node->calls_to_measure);
    if (TPI_LIKELY(!left) || !TPI_LOAD(microsecond))
        return;
    TPI_STORE(node->calls_to_measure, (uint8_t)(left - 1));
    bool is_proven = node->ticks_before >= LONG_CALL * TPI_LOAD(microsecond);
    tpi_measure_begin(thread, node, is_proven);
}

/* Gives whether the thread can afford to watch the node's short calls. Past its first burst, it
 * does so only until the node's first review. */
static bool pay_for_watching(tpi_thread *thread, const tpi_node *node, int64_t now, int64_t price) {
    if (++thread->watching.calls % CALLS_PER_CHARGE == 0)
        tpi_meter_charge(CALLS_PER_CHARGE * TPI_LOAD(watching_ticks));
    int64_t paid_until = TPI_MAX(thread->watching.paid_until, now);
    bool can_pay = paid_until - now < WATCHED_IN_A_BURST * price;
    thread->watching.paid_until = paid_until + (can_pay ? price : 0);
    return can_pay &&
           (thread->watching.calls < WATCHED_IN_A_BURST || node->calls < TP_PRIVATE_REVIEW_PERIOD);
}

/* A long call buys one for each of its milliseconds, so that a timer which writes a file now and
 * then is still measured the next time. */
static int64_t calls_bought(int64_t before, int64_t after, int64_t unit) {
    if (after - before >= LONG_CALL * unit)
        return TPI_MIN((after - before) / (MIDDLING_CALL * unit), UINT8_MAX);
    return before / (SAMPLE_GAP * unit) != after / (SAMPLE_GAP * unit);
}

/* One that was on the hot path before may only have lost its CPU there, and goes back at once. */
static bool is_too_short(const tpi_node *node, int64_t ticks, int64_t least, bool is_paid_for) {
    if (TPI_LOAD(node->was_hot))
        return ticks - node->ticks_before < least && !TPI_LOAD(node->calls_to_measure);
    return !is_paid_for && (uint64_t)TPI_MAX(ticks, 0) / (uint64_t)least < node->calls;
}

void tpi_level_end(tpi_thread *thread, tpi_node *node, int64_t now) {
    int64_t unit = TPI_LOAD(microsecond), ticks = TPI_LOAD(node->ticks);
    if (TPI_UNLIKELY(tpi_node_is_measuring(node)))
        tpi_measure_end(thread, node);
    if (TPI_UNLIKELY(!unit)) {
        tpi_node_watch(node, false);
    } else if (ticks - node->ticks_before >= MIDDLING_CALL * unit) {
        uint8_t bought = (uint8_t)calls_bought(node->ticks_before, ticks, unit);
        if (bought > TPI_LOAD(node->calls_to_measure))
            TPI_STORE(node->calls_to_measure, bought);
    } else if (is_too_short(node, ticks, SHORT_CALL * unit,
                            pay_for_watching(thread, node, now, SHORT_CALL * unit))) {
        TPI_STORE(node->was_hot, true);
        tpi_node_watch(node, false);
    }
}
