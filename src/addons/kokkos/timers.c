/* Kokkos's regions, kernels and deep copies, as timers. */
#include "addons/kokkos/tool.h"
#include "tinyprof/timer.h"

/* An end carries no name, so each thread keeps the scopes that it has begun. */
typedef struct scope_stack {
    size_t depth; /* may pass the array's end */
    void *scopes[TPI_MAX_DEPTH];
} scope_stack;

static __thread scope_stack regions, kernels;

/* The latest outermost one. */
static __thread struct {
    const tp_path *path;
    const char *name;
} last_region;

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
    if (regions.depth == 1) {
        last_region.path = tp_current_path();
        last_region.name = tp_private_open_timer(0);
    }
}

/* The pop that was too many may have been an earlier one, and have ended the last region early. */
static void warn_of_extra_pop(void) {
    static bool warned;
    if (!tpi_kokkos_core || !TPI_LOAD(tp_private_on))
        return;
    if (last_region.path)
        tpi_kokkos_core->mark_extra_end(last_region.path);
    if (__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        return;
    if (last_region.path)
        tpi_kokkos_core->warn("Kokkos::Profiling::popRegion was called once too often, in or after "
                              "the region \"%.400s\"; ignored",
                              last_region.name);
    else
        tpi_kokkos_core->warn("Kokkos::Profiling::popRegion was called on a thread that has pushed "
                              "no region; ignored");
}

CALLBACK(pop_profile_region, void) {
    if (!regions.depth)
        warn_of_extra_pop();
    pop(&regions);
    FORWARD(pop_profile_region, ());
}

static void begin_kernel(const char *name) {
    tpi_kokkos_allow_fence(true);
    push(&kernels, TPI_LOAD(tp_private_on) ? tpi_kokkos_kernel_name(name) : name);
    tpi_kokkos_allow_fence(false);
}

static void end_kernel(void) {
    tpi_kokkos_allow_fence(true);
    pop(&kernels);
}

/* The kernel's id is left to the next tool. */
#define KERNEL(kind)                                                                               \
    CALLBACK(begin_##kind, const char *name, uint32_t device, uint64_t *id) {                      \
        *id = 0;                                                                                   \
        FORWARD(begin_##kind, (name, device, id));                                                 \
        tpi_kokkos_note_device(device);                                                            \
        begin_kernel(name);                                                                        \
    }                                                                                              \
    CALLBACK(end_##kind, uint64_t id) {                                                            \
        end_kernel();                                                                              \
        FORWARD(end_##kind, (id));                                                                 \
    }

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)

CALLBACK(begin_deep_copy, tpi_kokkos_space to_space, const char *to_label, const void *to,
         tpi_kokkos_space from_space, const char *from_label, const void *from, uint64_t bytes) {
    FORWARD(begin_deep_copy, (to_space, to_label, to, from_space, from_label, from, bytes));
    begin_kernel("Kokkos::deep_copy");
}

CALLBACK(end_deep_copy, void) {
    end_kernel();
    FORWARD(end_deep_copy, ());
}
