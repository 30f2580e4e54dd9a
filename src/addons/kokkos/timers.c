/* Kokkos's regions, kernels and deep copies, as timers. */
#include "addons/kokkos/tool.h"
#include "tinyprof/timer.h"

/* An end carries no name, so each thread keeps the scopes that it has begun. */
typedef struct scope_stack {
    size_t depth; /* may pass the array's end */
    void *scopes[TPI_MAX_DEPTH];
} scope_stack;

static __thread scope_stack regions, kernels;

static void push(scope_stack *stack, const char *name) {
    if (stack->depth < TPI_COUNT(stack->scopes))
        stack->scopes[stack->depth] = TPI_LOAD(tp_private_on) ? tp_private_begin_text(name) : NULL;
    stack->depth++;
}

static void pop(scope_stack *stack) {
    if (stack->depth && --stack->depth < TPI_COUNT(stack->scopes) && stack->scopes[stack->depth])
        tp_private_end_scope(stack->scopes[stack->depth]);
}

CALLBACK(push_profile_region, const char *name) {
    FORWARD(push_profile_region, (name));
    push(&regions, name);
}

CALLBACK(pop_profile_region, void) {
    pop(&regions);
    FORWARD(pop_profile_region, ());
}

/* The kernel's id is left to the next tool. */
#define KERNEL(kind)                                                                               \
    CALLBACK(begin_##kind, const char *name, uint32_t device, uint64_t *id) {                      \
        *id = 0;                                                                                   \
        FORWARD(begin_##kind, (name, device, id));                                                 \
        push(&kernels, name);                                                                      \
    }                                                                                              \
    CALLBACK(end_##kind, uint64_t id) {                                                            \
        pop(&kernels);                                                                             \
        FORWARD(end_##kind, (id));                                                                 \
    }

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)

CALLBACK(begin_deep_copy, tpi_kokkos_space to_space, const char *to_label, const void *to,
         tpi_kokkos_space from_space, const char *from_label, const void *from, uint64_t bytes) {
    FORWARD(begin_deep_copy, (to_space, to_label, to, from_space, from_label, from, bytes));
    push(&kernels, "Kokkos::deep_copy");
}

CALLBACK(end_deep_copy, void) {
    pop(&kernels);
    FORWARD(end_deep_copy, ());
}
