#include "core/timer/measure.h"

#include "base/clock.h"
#include "base/meter.h"

/* An account is the time up to which it has been spent: a tick of reading uses up OWN_PRICE ticks
 * of a thread's. So that first calls can be measured, the main thread has an advance. The others
 * share one, since there may be thousands of them. Together that is 0.9 % and two advances. */
enum { OWN_PRICE = 125, SHARED_PRICE = 1000, CALLS_ON_ADVANCE = 8 };
/* In microseconds of reading. */
enum { ADVANCE = 2000, MOST_SAVED = 10000, LEAST_COST = 10 };

/* Over a long run, 0.9 % would be most of the profiler's cost. So a call is also paid for from a
 * dearer account with a larger advance. A timer's first few have their own, so that a plot file is
 * not crowded out by the steps. */
enum { FIRST_FEW = 16, FIRST_PRICE = 2000, LATER_PRICE = 1000, LASTING_ADVANCE = 5000 };

static int64_t shared_account;
static uint32_t resets, changes;

void tpi_measures_start_run(void) {
    TPI_STORE(shared_account, 0);
    tpi_measure_begin(tpi_self, &tpi_self->root, true);
}

static int64_t ticks_of(int64_t microseconds) {
    return microseconds * tpi_clock_ticks_per_microsecond();
}

static int64_t usual_cost(const tpi_thread *thread) {
    return TPI_MAX(thread->measuring.latest_cost, ticks_of(LEAST_COST));
}

/* The deeper a first call is, the less of the advance it may use up. */
static bool can_pay(tpi_thread *thread, uint32_t depth, int64_t now) {
    int64_t *account = &thread->measuring.account, advance = ticks_of(ADVANCE) * 3 / (3 + depth);
    int64_t cost = 2 * usual_cost(thread);
    *account = *account ? TPI_MAX(*account, now - ticks_of(MOST_SAVED) * OWN_PRICE) : now;
    if (thread == TPI_LOAD(tpi_main_thread))
        return *account + cost * OWN_PRICE <= now + advance * OWN_PRICE;
    if (*account + cost * OWN_PRICE <= now)
        return true;
    if (thread->measuring.calls_on_advance == CALLS_ON_ADVANCE)
        return false;
    int64_t shared = TPI_LOAD(shared_account), spent = 0;
    do {
        spent = TPI_MAX(shared, now) + cost * SHARED_PRICE;
        if (spent > now + advance * SHARED_PRICE)
            return false;
    } while (!__atomic_compare_exchange_n(&shared_account, &shared, spent, true, __ATOMIC_RELAXED,
                                          __ATOMIC_RELAXED));
    thread->measuring.calls_on_advance++;
    return true;
}

/* A reading that was preempted must not count in full, but those of a slow system must. */
static void pay(tpi_thread *thread, int64_t since) {
    int64_t most = TPI_MAX(ticks_of(TPI_METER_LONGEST), 2 * thread->measuring.latest_cost);
    int64_t cost = tpi_clock_now() - since;
    thread->measuring.latest_cost = cost = TPI_MAX(TPI_MIN(cost, most), 0);
    thread->measuring.account += usual_cost(thread) * OWN_PRICE;
    tpi_meter_charge(cost);
}

static void begin_stretch(tpi_measures *measures, const int64_t *values, int64_t ticks) {
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        measures->start[m] = m == TPI_MEASURED ? ticks : values[m];
    measures->changes = TPI_LOAD(changes);
}

static bool stretch_counts(const tpi_measures *measures) {
    return measures->changes == TPI_LOAD(changes) && !TPI_ACQUIRE(tpi_is_paused);
}

static void add_stretch(tpi_measured *totals, const tpi_measures *measures, const int64_t *values,
                        int64_t ticks) {
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++) {
        int64_t start = tpi_metrics[m].reduction == TPI_TOTAL ? measures->start[m] : 0;
        int64_t end = m == TPI_MEASURED ? ticks : values[m];
        if (m != TPI_MEASURED && (start < 0 || end < 0))
            TPI_STORE(totals->unread, totals->unread | 1U << m);
        else
            TPI_STORE(totals->of[m], TPI_METRIC_JOIN(m, totals->of[m], end - start));
    }
    TPI_BUMP(totals->calls, !measures->is_counted);
}

static void end_stretch(tpi_measures *measures, const int64_t *values, int64_t ticks) {
    if (measures->resets != TPI_LOAD(resets)) {
        tpi_measured_clear(&measures->totals);
        TPI_PUBLISH(measures->resets, TPI_LOAD(resets));
    }
    add_stretch(&measures->totals, measures, values, ticks);
    measures->is_counted = true;
}

/* A signal handler's timer may use the pool too. */
static tpi_measures *measures_of(tpi_thread *thread, tpi_node *node) {
    if (!node->measures) {
        tpi_hush hush;
        tpi_hush_begin(&hush);
        TPI_PUBLISH(node->measures, TPI_NEW(&thread->pool, tpi_measures, 1));
        tpi_hush_end(&hush);
    }
    return node->measures;
}

/* A timer that is not known to be long gets half of the advance. */
static bool pays_lasting(tpi_thread *thread, const tpi_node *node, bool is_proven, int64_t now) {
    bool is_later = node->measures && node->measures->totals.calls >= FIRST_FEW;
    int64_t price = is_later ? LATER_PRICE : FIRST_PRICE;
    int64_t *account = &thread->measuring.lasting[is_later];
    int64_t spent = TPI_MAX(*account, now) + 2 * usual_cost(thread) * price;
    if (spent > now + ticks_of(LASTING_ADVANCE) / (is_proven ? 1 : 2) * price ||
        !can_pay(thread, is_proven ? 0 : node->path->depth, now))
        return false;
    *account = spent;
    return true;
}

void tpi_measure_begin(tpi_thread *thread, tpi_node *node, bool is_proven) {
    int64_t since = tpi_clock_now(), values[TPI_METRIC_COUNT];
    if (!pays_lasting(thread, node, is_proven, since))
        return;
    tpi_measures *measures = measures_of(thread, node);
    if (!measures)
        return;
    tpi_metrics_read(false, values);
    begin_stretch(measures, values, TPI_LOAD(node->ticks));
    measures->is_counted = false;
    TPI_PUBLISH(measures->is_open, true);
    pay(thread, since);
}

void tpi_measure_end(tpi_thread *thread, tpi_node *node) {
    int64_t since = tpi_clock_now(), values[TPI_METRIC_COUNT];
    TPI_STORE(node->measures->is_open, false);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!stretch_counts(node->measures))
        return;
    tpi_metrics_read(false, values);
    end_stretch(node->measures, values, TPI_LOAD(node->ticks));
    pay(thread, since);
}

static bool has_open_call(const tpi_thread *thread) {
    const tpi_node *node = thread->current;
    while (node && !tpi_node_is_measuring(node))
        node = node->parent;
    return node != NULL;
}

void tpi_measures_change(tpi_tare_event change, int64_t now) {
    tpi_thread *thread = tpi_self;
    int64_t values[TPI_METRIC_COUNT];
    bool reads = has_open_call(thread) && can_pay(thread, 0, now);
    if (reads) {
        int64_t since = tpi_clock_now();
        tpi_metrics_read(false, values);
        pay(thread, since);
    }
    for (tpi_node *node = thread->current; reads && node; node = node->parent)
        if (tpi_node_is_measuring(node) && stretch_counts(node->measures))
            end_stretch(node->measures, values, tpi_node_all_ticks(node, now));
    TPI_BUMP(changes, 1);
    TPI_BUMP(resets, change == TPI_RESET);
    for (tpi_node *node = thread->current; reads && node; node = node->parent) {
        if (!tpi_node_is_measuring(node))
            continue;
        begin_stretch(node->measures, values, tpi_node_all_ticks(node, now));
        node->measures->is_counted &= change != TPI_RESET;
    }
}

tpi_measured tpi_node_measured(const tpi_thread *thread, const tpi_node *node, int64_t now,
                               tpi_glance *glance) {
    const tpi_measures *measures = TPI_ACQUIRE(node->measures);
    tpi_measured totals = {0};
    if (measures && TPI_ACQUIRE(measures->resets) == TPI_LOAD(resets)) {
        totals.calls = TPI_LOAD(measures->totals.calls);
        totals.unread = TPI_LOAD(measures->totals.unread);
        for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
            totals.of[m] = TPI_LOAD(measures->totals.of[m]);
    }
    if (!measures || thread != tpi_self || !measures->is_open || !stretch_counts(measures))
        return totals;
    if (!glance->is_made)
        tpi_metrics_read(false, glance->values);
    glance->is_made = true;
    add_stretch(&totals, measures, glance->values, tpi_node_all_ticks(node, now));
    return totals;
}
