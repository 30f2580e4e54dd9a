/* tinyprof as a contestant. The driver checks the counts in its saved profile. */
#include <tinyprof.h>

#define TIMED(literal) TP_SCOPE(literal)
#include "workloads.h"

static tp_arena *arena;

static inline void timed_by_name(int i) {
    TP_BEGIN(names[i]);
    TP_END(names[i]);
}

static inline void *take(size_t bytes) {
    return tp_arena_alloc(arena, bytes);
}

static inline void give(void *block) {
    tp_arena_free(arena, block);
}

int main(int argc, char **argv) {
    if (tp_initialize(argc, argv) != TP_OK || !(arena = tp_arena_create("bench")))
        return EXIT_FAILURE;
    run_workload(argv[argc - 1]);
    return tp_finalize();
}
