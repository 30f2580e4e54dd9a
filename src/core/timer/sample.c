#include "core/timer/sample.h"

#include "base/clock.h"
#include "base/hash.h"
#include "core/timer/estimate.h"
#include "core/timer/step.h"

/* The mean gap between samples is a hundredth of their age, within these nanoseconds. So a short
 * run gets enough of them, and a long one spends about 0.2 % of a core. */
enum { SHORTEST_GAP = 1000000, LONGEST_GAP = 10000000, AGE_IN_GAPS = 100 };
/* A timer's length is judged on this many samples. */
enum { SAMPLES_PER_VERDICT = 4 };

static int64_t began, latest, longest_call; /* nanoseconds, ticks, ticks */
static uint64_t dice;

void tpi_samples_begin(int64_t long_call) {
    began = tpi_monotonic_nanoseconds();
    latest = tpi_clock_now();
    dice = (uint64_t)began;
    longest_call = long_call;
}

static void judge_length(tpi_node *node, tpi_estimate *own, int64_t weight) {
    own->recent_weight += weight;
    if (++own->recent_samples < SAMPLES_PER_VERDICT)
        return;
    uint64_t calls = TPI_LOAD(node->calls);
    if (own->recent_weight / (int64_t)(calls - own->calls_before_recent + 1) > longest_call)
        TPI_STORE(node->counted_key, TPI_NO_KEY);
    own->calls_before_recent = calls;
    own->recent_samples = 0;
    own->recent_weight = 0;
}

static void add_free(tpi_estimate *own, int64_t weight) {
    own->free_weight += weight;
    own->free_squares += (double)weight * (double)weight;
}

static void sample_thread(const tpi_thread *thread, int64_t weight) {
    const tpi_node *busy = NULL; /* the graft that has a timed call open */
    bool child_is_timed = false;
    for (tpi_node *node = TPI_ACQUIRE(thread->current); node; node = TPI_LOAD(node->parent)) {
        tpi_estimate *own = tpi_estimate_of(node);
        if (TPI_LOAD(node->ended_at))
            continue;
        if (own && own->anchor)
            busy = child_is_timed ? node : NULL;
        else if (own && !child_is_timed)
            add_free(own, weight);
        if (node->key & TPI_GRAFT)
            continue;
        child_is_timed = !own || !(TPI_LOAD(node->state) & TP_PRIVATE_COUNTED);
        if (!child_is_timed) {
            own->weight += weight;
            judge_length(node, own, weight);
        }
    }
    for (const tpi_node *graft = thread->anchored; graft; graft = graft->estimate->next_anchored)
        if (graft != busy && tpi_node_is_open(graft->estimate->anchor))
            add_free(graft->estimate, weight);
}

int64_t tpi_sample(void) {
    tpi_lock_take(&tpi_tree_lock);
    int64_t now = tpi_clock_now(), weight = now - latest;
    latest = now;
    for (const tpi_thread *thread = tpi_threads; thread; thread = thread->next)
        if (tpi_estimate_of(&thread->root) && weight > 0 && !tpi_is_paused)
            sample_thread(thread, weight);
    tpi_lock_drop(&tpi_tree_lock);
    tpi_step_notice_time(now);
    int64_t gap = (tpi_monotonic_nanoseconds() - began) / AGE_IN_GAPS;
    gap = TPI_MAX(TPI_MIN(gap, LONGEST_GAP), SHORTEST_GAP);
    /* At random, so as not to fall in with a period of the program's. */
    dice = tpi_hash_word(dice + 1);
    return gap / 2 + (int64_t)(dice % (uint64_t)gap);
}
