/* OpenMP programs whose true story is known: openmp_regions SCENARIO. Work is mostly sleep, so that
 * the story holds on a busy machine. With NO_TIMERS it knows nothing of tinyprof. */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef NO_TIMERS
#define TP_SCOPE(name)
#else
#include <tinyprof.h>
#endif

enum { THREADS = 3, LIGHT = 10, HEAVY = 40 };
static long result;
static int rank;

static void work(int milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000L}, NULL);
#pragma omp atomic
    result += milliseconds;
}

/* One of three has twice the mean. */
static void uneven(long item, int slow) {
    work(item == slow ? HEAVY : LIGHT);
}

static void turn(int slow) {
    uneven(omp_get_thread_num(), slow);
}

static void burn(int microseconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
           microseconds);
}

#define OMP(...) _Pragma(#__VA_ARGS__)
#define EACH_OF_THREE for (long i = 0; i < THREADS; i++)

#define COMBINED(name, ...)                                                                        \
    do {                                                                                           \
        TP_SCOPE(name);                                                                            \
        OMP(omp parallel for __VA_ARGS__)                                                          \
        EACH_OF_THREE uneven(i, 1);                                                                \
    } while (0)

static void combined_constructs(void) {
    TP_SCOPE("combined");
    omp_set_schedule(omp_sched_static, 1);
    COMBINED("static", schedule(static));
    COMBINED("auto", schedule(auto));
    COMBINED("dynamic", schedule(dynamic));
    COMBINED("guided", schedule(guided));
    COMBINED("runtime", schedule(runtime));
    COMBINED("monotonic_dynamic", schedule(monotonic : dynamic));
    COMBINED("monotonic_guided", schedule(monotonic : guided));
    COMBINED("monotonic_runtime", schedule(monotonic : runtime));
    COMBINED("nonmonotonic_runtime", schedule(nonmonotonic : runtime));
    TP_SCOPE("sections");
#pragma omp parallel sections
    {
        work(LIGHT);
#pragma omp section
        work(HEAVY);
#pragma omp section
        work(LIGHT);
    }
}

/* If the barrier between the two turns went unseen, the ratio would be 1.33. */
#define AROUND_BARRIER(name, ...)                                                                  \
    do {                                                                                           \
        TP_SCOPE(name);                                                                            \
        OMP(omp parallel) {                                                                        \
            TP_SCOPE("inside");                                                                    \
            turn(0);                                                                               \
            __VA_ARGS__                                                                            \
            turn(2);                                                                               \
            OMP(omp cancel parallel if (result < 0))                                               \
        }                                                                                          \
    } while (0)

static void orphaned_barrier(void) {
#pragma omp barrier
}

static void orphaned_loop(void) {
#pragma omp for schedule(dynamic)
    EACH_OF_THREE work(0);
}

static void orphaned_sections(void) {
#pragma omp sections
    { work(0); }
}

static void copy_to_all(void) {
    int copied = 0;
#pragma omp single copyprivate(copied)
    copied = 7;
#pragma omp atomic
    result += copied;
}

static void reduce_by_tasks(void) {
    static int sum;
#pragma omp for reduction(task, + : sum)
    EACH_OF_THREE {
#pragma omp task in_reduction(+ : sum)
        sum += (int)i;
    }
#pragma omp atomic
    result += sum;
}

/* A region that may be cancelled has other calls for its own barriers than for orphaned ones. */
static void barriers(void) {
    TP_SCOPE("barriers");
    AROUND_BARRIER("barrier", orphaned_barrier(););
    AROUND_BARRIER("loop", orphaned_loop(););
    AROUND_BARRIER("sections", orphaned_sections(););
    AROUND_BARRIER("copyprivate", copy_to_all(););
    AROUND_BARRIER("task_reduction", reduce_by_tasks(););
    AROUND_BARRIER("cancellable_barrier", OMP(omp barrier));
    AROUND_BARRIER("cancellable_loop", OMP(omp for schedule(dynamic)) EACH_OF_THREE work(0););
    AROUND_BARRIER(
        "cancellable_sections", OMP(omp sections) { work(0); });
}

static void other_regions(void) {
    TP_SCOPE("others");
    {
        TP_SCOPE("task_reduction");
        int sum = 0;
#pragma omp parallel reduction(task, + : sum)
        {
            turn(1);
#pragma omp task in_reduction(+ : sum)
            sum += 5;
        }
        result += sum;
    }
    {
        TP_SCOPE("nested");
        omp_set_max_active_levels(2);
#pragma omp parallel
        {
            int outer = omp_get_thread_num();
#pragma omp parallel num_threads(2)
            {
                work(outer == 1 ? 5 * HEAVY : LIGHT);
#pragma omp barrier
            }
        }
        omp_set_max_active_levels(1);
    }
    {
        TP_SCOPE("in_a_team_of_one");
#pragma omp parallel num_threads(1)
#pragma omp parallel num_threads(THREADS)
        turn(1);
    }
    {
        TP_SCOPE("cancelled");
#pragma omp parallel
        {
            turn(1);
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        }
    }
}

static void constructs(void) {
    combined_constructs();
    barriers();
    other_regions();
}

static int pieces[THREADS];

static void piece(void) {
    TP_SCOPE("piece");
    work(4);
    pieces[omp_get_thread_num()]++;
}

static void print_pieces(const char *name) {
    printf("pieces %s %d %d %d\n", name, pieces[0], pieces[1], pieces[2]);
    memset(pieces, 0, sizeof pieces);
}

#define BY_TASKS(name, ...)                                                                        \
    do {                                                                                           \
        TP_SCOPE(name);                                                                            \
        OMP(omp parallel) OMP(omp single nowait){__VA_ARGS__} print_pieces(name);                  \
    } while (0)

/* One thread makes them, and the others work only at the last barrier. */
static void tasks(void) {
    enum { TASKS = 45 };
    volatile unsigned long long wide = TASKS;
    BY_TASKS(
        "task", for (int i = 0; i < TASKS; i++) {
            OMP(omp task)
            piece();
        });
    BY_TASKS("taskloop", OMP(omp taskloop grainsize(1)) for (int i = 0; i < TASKS; i++) piece(););
    BY_TASKS("wide_taskloop",
             OMP(omp taskloop grainsize(1)) for (unsigned long long i = 0; i < wide; i++) piece(););
}

static int is_made, has_begun;

static void await(const int *flag) {
    for (int naps = 0; naps < 50000 && !__atomic_load_n(flag, __ATOMIC_ACQUIRE); naps++)
        nanosleep(&(struct timespec){0, 100000}, NULL);
}

/* Another thread takes the task while its maker is busy, and that one then only waits. */
#define HAND_OVER(...)                                                                             \
    OMP(omp task __VA_ARGS__) {                                                                    \
        __atomic_store_n(&has_begun, 1, __ATOMIC_RELEASE);                                         \
        work(3 * HEAVY);                                                                           \
    }                                                                                              \
    __atomic_store_n(&is_made, 1, __ATOMIC_RELEASE);                                               \
    await(&has_begun);

/* The others reach the barrier only after that: a runtime need not wake them for one task. */
#define BY_ANOTHER(name, ...)                                                                      \
    do {                                                                                           \
        TP_SCOPE(name);                                                                            \
        is_made = has_begun = 0;                                                                   \
        OMP(omp parallel) if (omp_get_thread_num()) await(&is_made);                               \
        else {                                                                                     \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    } while (0)

static void waits_for_tasks(void) {
    BY_ANOTHER("taskwait", HAND_OVER() OMP(omp taskwait));
    BY_ANOTHER("taskgroup", OMP(omp taskgroup){HAND_OVER()});
#ifndef __clang__
    BY_ANOTHER("depend", HAND_OVER(depend(out : result)) OMP(omp taskwait depend(in : result)));
#endif
}

static void steps(int (*slow_of)(int step)) {
    for (int step = 0; step < 12; step++) {
        TP_SCOPE("step");
        {
            TP_SCOPE("even");
#pragma omp parallel
            work(5);
        }
        TP_SCOPE("push");
#pragma omp parallel for
        EACH_OF_THREE uneven(i, slow_of(step));
    }
}

static int last_thread(int step) {
    (void)step;
    return (THREADS - 1 + rank) % THREADS;
}

static int each_in_turn(int step) {
    return step % THREADS;
}

static void steady(void) {
    steps(last_thread);
}

static void rotating(void) {
    steps(each_in_turn);
}

/* Even work for more threads than the test allows CPUs, in each way of sharing it. */
static void healthy(void) {
    for (int step = 0; step < 15; step++) {
        TP_SCOPE("step");
#pragma omp parallel for schedule(static)
        EACH_OF_THREE burn(3000);
#pragma omp parallel for schedule(dynamic)
        for (int i = 0; i < 60; i++)
            burn(100);
#pragma omp parallel
#pragma omp single
        for (int i = 0; i < 60; i++) {
#pragma omp task
            burn(100);
        }
    }
}

static void half_serial(void) {
    for (int step = 0; step < 4; step++) {
        work(HEAVY);
#pragma omp parallel
        work(HEAVY);
    }
}

static void dies(void) {
    steady();
    TP_SCOPE("last");
#pragma omp parallel
    {
        work(omp_get_thread_num() == 1 ? LIGHT : 900);
        if (omp_get_thread_num() == 1)
            raise(SIGSEGV);
    }
}

static void league(void) {
#pragma omp teams num_teams(2) thread_limit(2)
#pragma omp distribute parallel for
    for (int i = 0; i < 8; i++)
        work(i);
    TP_SCOPE("after");
#pragma omp parallel
    turn(1);
}

int main(int argc, char **argv) {
#define SCENARIO(name)                                                                             \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenarios[] = {SCENARIO(constructs), SCENARIO(tasks),       SCENARIO(waits_for_tasks),
                     SCENARIO(steady),     SCENARIO(rotating),    SCENARIO(healthy),
                     SCENARIO(dies),       SCENARIO(half_serial), SCENARIO(league)};
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
#ifndef NO_TIMERS
    tp_initialize(1, argv);
#endif
    omp_set_num_threads(THREADS);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc > 1 && strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].play();
    printf("result %ld\n", result);
#ifndef NO_TIMERS
    tp_finalize();
#endif
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
