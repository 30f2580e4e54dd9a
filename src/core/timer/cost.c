#include "core/timer/cost.h"

#include "base/clock.h"
#include "core/hooks/detour.h"
#include "core/profile/profile.h"
#include "core/timer/estimate.h"

enum { ROUNDS = 4, CALLS = 63, KEY = 1 };
typedef enum call_kind { TIMED, COUNTED, NAMED_LATE, CALL_KINDS } call_kind;

static double ticks_of[CALL_KINDS]; /* the last is on top of either of the others */
static int64_t most_of_ended;

/* Out of line, as a program's timed function is, so that calls do not overlap more than there. */
TPI_NOINLINE static void make_call(struct tp_private_stack *stack, bool asks, bool reads_slowly) {
    if (asks)
        tpi_self->ask();
    tp_private_enter(stack, tp_private_child(stack, KEY), KEY);
    if (reads_slowly) {
        stack->current->ticks -= tpi_clock_slow();
        stack->current->ticks += tpi_clock_slow();
    }
    tp_private_exit(stack, stack->current);
}

/* Once for the begin, and once for the end. */
TPI_NOINLINE static bool compare_names(const char *volatile *name) {
    bool begins = strcmp(*name, TPI_FOLD_NAME) == 0;
    return begins && strcmp(*name, TPI_FOLD_NAME) == 0;
}

/* The cheapest of a few rounds, on a thread and nodes that belong to no tree. */
static double measure_calls(call_kind kind) {
    bool reads_slowly = kind == TIMED && !tpi_clock_is_counter;
    bool asks = TPI_LOAD(tpi_detours) & TPI_DETOUR_OPENMP;
    struct tp_private_node node = {.timed_key = KEY};
    void *child = &node;
    struct tp_private_node top = {.children = &child};
    struct tp_private_stack stack = {.current = &top};
    const char *volatile text = TPI_FOLD_NAME;
    node.parent = &top;
    node.counted_key = kind == COUNTED || reads_slowly ? KEY : TPI_NO_KEY;
    int64_t least = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        node.calls = 1;
        int64_t start = tpi_clock_now();
        for (int call = 0; call < CALLS; call++)
            if (kind == NAMED_LATE)
                node.calls += compare_names(&text);
            else
                make_call(&stack, asks, reads_slowly);
        int64_t spent = tpi_clock_now() - start;
        least = TPI_MIN(least, spent);
    }
    return (double)least / (double)CALLS;
}

double tpi_costs_measure(void) {
    for (int kind = 0; kind < CALL_KINDS; kind++)
        ticks_of[kind] = measure_calls((call_kind)kind);
    return ticks_of[TIMED];
}

static int64_t cost_of(const tpi_thread *thread) {
    double ticks = 0;
    for (const tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older) {
        double calls = (double)tpi_node_calls(node), counted = (double)tpi_counted_calls(node);
        ticks += (calls - counted) * ticks_of[TIMED] + counted * ticks_of[COUNTED];
        ticks += TPI_LOAD(node->is_named_late) ? calls * ticks_of[NAMED_LATE] : 0;
    }
    return (int64_t)ticks;
}

void tpi_costs_keep(const tpi_thread *thread) {
    int64_t ticks = cost_of(thread);
    most_of_ended = TPI_MAX(most_of_ended, ticks);
}

void tpi_costs_forget(void) {
    most_of_ended = 0;
}

double tpi_costs_ticks(void) {
    int64_t most = most_of_ended;
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next) {
        int64_t ticks = tpi_thread_is_alive(thread) ? cost_of(thread) : 0;
        most = TPI_MAX(most, ticks);
    }
    return (double)most;
}
