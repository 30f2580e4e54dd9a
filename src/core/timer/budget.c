#include "core/timer/budget.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/watcher.h"
#include "core/profile/profile.h"
#include "core/timer/estimate.h"
#include "core/timer/level.h"
#include "core/timer/sample.h"

#include <errno.h>
#include <unistd.h>

/* In calls. A thread's first ones are all timed, and so is a burst that its credit covers. */
enum { FIRST_CALLS = 65536, MOST_CREDIT = 16384, MOST_DEBT = 8192 };
/* A counted timer is timed again when its calls are this many times too long to be chosen. */
enum { LONG_CALL = 3 };
enum { FIRST_SAMPLE_NANOSECONDS = 500000 };

/* All in integers: a timer must leave the program's floating-point flags alone. */
static int64_t period; /* the ticks that earn one call, which is also the longest to count; or 0 */
static enum { IDLE, STARTING, SAMPLING } sampler;
static bool uses_watcher;

void tpi_budget_start(double share, double call_ticks, bool by_watcher) {
    double ticks = share > 0 ? call_ticks / share : 0;
    uses_watcher = by_watcher;
    TPI_STORE(sampler, IDLE);
    TPI_PUBLISH(period, (int64_t)TPI_MIN(ticks, 1e12));
}

void tpi_budget_stop(void) {
    __atomic_store_n(&period, 0, __ATOMIC_SEQ_CST);
    while (__atomic_load_n(&sampler, __ATOMIC_SEQ_CST) == STARTING)
        tpi_sleep_microseconds(100);
    tpi_watcher_remove(TPI_WATCH_SAMPLES);
}

/* A thread cannot be started from a signal handler; a later review tries again. */
static bool start_sampler(void) {
    __typeof__(sampler) state = IDLE;
    if (TPI_ACQUIRE(sampler) != IDLE || tpi_may_be_in_handler() ||
        !__atomic_compare_exchange_n(&sampler, &state, STARTING, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return TPI_ACQUIRE(sampler) == SAMPLING;
    tpi_hush hush;
    tpi_hush_begin(&hush);
    int64_t ticks = __atomic_load_n(&period, __ATOMIC_SEQ_CST);
    tpi_samples_begin(LONG_CALL * ticks);
    int error = ticks && uses_watcher
                    ? tpi_watcher_add(TPI_WATCH_SAMPLES, tpi_sample, FIRST_SAMPLE_NANOSECONDS)
                    : 0;
    if (error) {
        TPI_STORE(period, 0);
        tpi_warn("every call is timed, whatever that costs: cannot start a thread: %s",
                 tpi_errno_text(error));
    }
    TPI_PUBLISH(sampler, ticks && !error ? SAMPLING : IDLE);
    tpi_hush_end(&hush);
    return ticks && !error;
}

/* Estimates are worked out by recursion, and grafts nest without limit. */
static bool is_too_deep(const tpi_node *node) {
    int depth = 0;
    for (; node && depth <= TPI_MAX_DEPTH; node = node->parent)
        depth++;
    return node != NULL;
}

TPI_COLD static void start_counting(tpi_thread *thread, tpi_node *node, int64_t mean) {
    int saved = errno;
    if (!is_too_deep(node) && start_sampler()) {
        tpi_hush hush;
        tpi_tree_enter(&hush);
        if (!TPI_LOAD(node->is_pinned) && tpi_estimates_begin(thread, node)) {
            tpi_estimate *own = node->estimate;
            own->timed_calls += own->has_counted_calls ? 0 : tpi_node_calls(node);
            own->has_counted_calls = true;
            own->mean = mean;
            own->calls_before_recent = node->calls;
            own->recent_samples = 0;
            own->recent_weight = 0;
            node->reviewed_ticks = -1;
            tpi_node_watch(node, true); /* for when its calls have grown long */
            TPI_STORE(node->counted_key, node->key);
        }
        tpi_tree_leave(&hush);
    }
    errno = saved;
}

/* Gives the thread's debt in calls, which is negative if it has credit. */
static int64_t pay(tpi_thread *thread, int64_t ticks_per_call) {
    int64_t now = tpi_clock_now(), earned = (now - thread->budget.reviewed_at) / ticks_per_call;
    int64_t debt = TPI_MAX(thread->budget.debt - earned, -MOST_CREDIT) + TP_PRIVATE_REVIEW_PERIOD;
    thread->budget.reviewed_at += earned * ticks_per_call;
    thread->budget.calls += TP_PRIVATE_REVIEW_PERIOD;
    int64_t most = thread->budget.calls < FIRST_CALLS ? 0 : MOST_DEBT;
    return thread->budget.debt = TPI_MIN(debt, most);
}

void tpi_review(tpi_thread *thread, tpi_node *node) {
    int64_t ticks_per_call = TPI_ACQUIRE(period), before = node->reviewed_ticks;
    node->reviewed_ticks = TPI_LOAD(node->ticks);
    if (tpi_estimate_of(node) && node->estimate->has_counted_calls)
        TPI_BUMP(node->estimate->timed_calls, TP_PRIVATE_REVIEW_PERIOD);
    /* After a time of counting, only some of the latest calls have ticks. */
    if (!node->calls || before < 0)
        return;
    int64_t mean = (node->reviewed_ticks - before) / TP_PRIVATE_REVIEW_PERIOD;
    tpi_level_review(node, mean);
    if (!ticks_per_call)
        return;
    mean = TPI_MIN(mean, ticks_per_call);
    int64_t debt = pay(thread, ticks_per_call);
    if (debt > 0 && debt * ticks_per_call > MOST_DEBT * mean && !TPI_LOAD(node->is_pinned))
        start_counting(thread, node, mean);
}
