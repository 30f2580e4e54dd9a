/* Runs for tools, back ends and the timeline to listen to. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { THREADS = 3, TASKS = 200 };

static void one_step(tp_arena *arena) {
    TP_BEGIN("solve");
    void *block = tp_arena_alloc(arena, 100);
    TP_BEGIN("smooth");
    TP_END("smooth");
    tp_arena_free(arena, block);
    TP_END("solve");
    tp_step();
}

static void run_steps(int count) {
    start();
    tp_arena *arena = tp_arena_create("field");
    TP_BEGIN("main");
    for (int i = 0; i < count; i++)
        one_step(arena);
    TP_END("main");
    tp_arena_destroy(arena);
}

SCENARIO(one) {
    run_steps(1);
    return tp_finalize();
}

SCENARIO(thirty) {
#ifdef WITH_MPI
    MPI_Init(NULL, NULL);
    run_steps(30);
    return MPI_Finalize();
#else
    run_steps(30);
    return tp_finalize();
#endif
}

SCENARIO(twice) {
    run_steps(3);
    tp_finalize();
    return one();
}

static void *do_tasks(void *unused) {
    TP_BEGIN("left open");
    for (int i = 0; i < TASKS; i++) {
        TP_SCOPE("task");
    }
    return unused;
}

SCENARIO(threads) {
    pthread_t team[THREADS];
    start();
    TP_BEGIN("main");
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < THREADS; i++)
            pthread_create(&team[i], NULL, do_tasks, NULL);
        for (int i = 0; i < THREADS; i++)
            pthread_join(team[i], NULL);
    }
    TP_END("main");
    return tp_finalize();
}

SCENARIO(badly_nested) {
    start();
    TP_BEGIN("outer");
    TP_BEGIN("inner");
    TP_END("outer");
    TP_END("inner");
    TP_BEGIN("left open");
    return tp_finalize();
}

SCENARIO(odd_names) {
    start();
    tp_arena_alloc(tp_arena_create("a\"\\\n"), 1);
    TP_BEGIN("\"},{\n\t\\ %s \xff");
    return tp_finalize();
}

SCENARIO(exits) {
    run_steps(1);
    TP_BEGIN("dying");
    exit(3);
}

SCENARIO(killed) {
    run_steps(1);
    TP_BEGIN("dying");
    return raise(SIGTERM);
}

SCENARIO(flushes_and_vanishes) {
    run_steps(1);
    tp_flush();
    _exit(0);
}

SCENARIO(tool_exits) {
    start();
    TP_BEGIN("fatal to the tool");
    return 0;
}

SCENARIO(forks) {
    run_steps(1);
    if (fork() == 0) {
        TP_BEGIN("child");
        tp_flush();
        exit(0);
    }
    wait(NULL);
    printf("files after the child: %d\n", access("trace.json", F_OK) == 0);
    return tp_finalize();
}
