/* The floor: two bare reads of the clock, and jemalloc with nothing tracked. */
#include "base/clock.h"

static inline void read_clock(const int *unused) {
    (void)unused;
    int64_t ticks = tpi_counter();
    __asm__ volatile("" : : "r"(ticks));
}

#define TIMED(literal)                                                                             \
    const int scope __attribute__((cleanup(read_clock))) = 0;                                      \
    read_clock(&scope)
#include "workloads.h"

static inline void timed_by_name(int i) {
    TIMED("");
    KEEP(names[i]);
}

static inline void *take(size_t bytes) {
    return malloc(bytes);
}

static inline void give(void *block) {
    free(block);
}

int main(int argc, char **argv) {
    return !run_workload(argv[argc - 1]);
}
