/* OpenMP teams, and many short-lived threads. */
#include "scenario.h"

#include <pthread.h>

static void kernel(void) {
    TP_FUNCTION();
    TP_SCOPE("inner");
}

static void in_team(void) {
#pragma omp parallel num_threads(4)
    kernel();
}

SCENARIO(teams) {
    start();
    TP_BEGIN("main");
    for (int step = 0; step < 50; step++) {
        TP_BEGIN("a");
        kernel(); /* the same path, from outside any team */
        in_team();
        TP_END("a");
        TP_SCOPE("b");
        in_team();
#pragma omp parallel num_threads(4)
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 8));
    }
    TP_END("main");
    in_team();
    return tp_finalize();
}

/* The main thread is deep in the region before any worker begins its first timer. */
SCENARIO(late_workers) {
    start();
    TP_SCOPE("main");
#pragma omp parallel num_threads(3)
    {
#pragma omp master
        TP_BEGIN("early");
#pragma omp barrier
        kernel();
#pragma omp barrier
#pragma omp master
        TP_END("early");
    }
    return tp_finalize();
}

SCENARIO(tasks) {
    start();
    TP_SCOPE("main");
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        TP_SCOPE("spawn");
        const tp_path *parent = tp_current_path();
        for (int i = 0; i < 100; i++) {
#pragma omp task
            {
                tp_adopt_begin(parent);
                kernel();
                tp_adopt_end();
            }
        }
    }
    return tp_finalize();
}

static void *brief_life(void *unused) {
    kernel();
    tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 100));
    return unused;
}

SCENARIO(short_lived) {
    start();
    TP_SCOPE("main");
    for (int i = 0; i < 25000; i++) {
        pthread_t threads[4];
        for (int t = 0; t < 4; t++)
            if (pthread_create(&threads[t], NULL, brief_life, NULL))
                return 99;
        for (int t = 0; t < 4; t++)
            pthread_join(threads[t], NULL);
    }
    return tp_finalize();
}
