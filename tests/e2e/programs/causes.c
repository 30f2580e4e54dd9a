/* Programs that are slow for a known cause, and healthy ones that look a little like them. Each
 * works for a set CPU time, so that its story is the same on a loaded machine. */
#define _GNU_SOURCE
#include "cpu_time.h"
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum { MIB = 1 << 20 };

static void compute(double seconds) {
    FOR_CPU_SECONDS(seconds) {
        for (volatile int i = 0; i < 50000; i++) {
        }
    }
}

static void keep_to_one_cpu(void) {
    cpu_set_t cpus;
    int first = 0;
    sched_getaffinity(0, sizeof cpus, &cpus);
    while (!CPU_ISSET(first, &cpus))
        first++;
    CPU_ZERO(&cpus);
    CPU_SET(first, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static char *touch(size_t bytes) {
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < bytes; at += 4096)
        pages[at] = 1;
    return pages;
}

static void write_for(double seconds) {
    static char block[1 << 16];
    int file = open("plot", O_WRONLY | O_CREAT, 0600);
    FOR_CPU_SECONDS(seconds) {
        for (off_t at = 0; at < MIB; at += (off_t)sizeof block)
            if (pwrite(file, block, sizeof block, at) < 0)
                exit(1);
    }
    close(file);
}

static void on_threads(int count, void *(*body)(void *)) {
    pthread_t threads[8];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, body, NULL);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Steps of a "solve", and of a timer that does something else. */
static int run_steps(int steps, double solve, const char *name, void (*body)(int step)) {
    for (int step = 1; step <= steps; step++) {
        TP_BEGIN("step");
        TP_BEGIN("solve");
        compute(solve);
        TP_END("solve");
        TP_BEGIN(name);
        body(step);
        TP_END(name);
        TP_END("step");
        tp_step();
    }
    return tp_finalize();
}

static void work_in_team(int step) {
    (void)step;
#pragma omp parallel num_threads(8)
    compute(0.01);
}

SCENARIO(team_on_one_core) {
    keep_to_one_cpu();
    start();
    return run_steps(6, 0.002, "push", work_in_team);
}

static void *timed_task(void *unused) {
    TP_SCOPE("task");
    compute(0.12);
    return unused;
}

SCENARIO(ended_threads_on_one_core) {
    keep_to_one_cpu();
    start();
    on_threads(4, timed_task);
    return tp_finalize();
}

SCENARIO(threads_in_turn) {
    keep_to_one_cpu();
    start();
    for (int i = 0; i < 4; i++)
        on_threads(1, timed_task);
    return tp_finalize();
}

static void *doze(void *unused) {
    for (;;)
        usleep(2000);
    return unused;
}

static void do_nothing(int step) {
    (void)step;
}

SCENARIO(sleeping_helpers_and_a_busy_neighbour) {
    keep_to_one_cpu();
    if (fork() == 0) {
        compute(0.4);
        _exit(0);
    }
    start();
    for (int i = 0; i < 6; i++)
        pthread_create(&(pthread_t){0}, NULL, doze, NULL);
    return run_steps(20, 0.02, "nothing", do_nothing);
}

SCENARIO(crowded_only_in_an_earlier_run) {
    keep_to_one_cpu();
    start();
    for (int step = 0; step < 3; step++)
        work_in_team(step);
    tp_finalize();
    start();
    return run_steps(10, 0.02, "nothing", do_nothing);
}

static void churn(int step) {
    (void)step;
    FOR_CPU_SECONDS(0.03) {
        munmap(touch(8 * MIB), 8 * MIB);
    }
}

SCENARIO(page_faults) {
    start();
    return run_steps(20, 0.005, "regrid", churn);
}

static void churn_briefly(int step) {
    (void)step;
    FOR_CPU_SECONDS(0.004) {
        munmap(touch(MIB), MIB);
    }
}

SCENARIO(page_faults_in_short_steps) {
    start();
    return run_steps(250, 0.0005, "regrid", churn_briefly);
}

SCENARIO(first_touch) {
    start();
    TP_BEGIN("init");
    size_t blocks = 0;
    FOR_CPU_SECONDS(0.3) {
        if (blocks++ == 100)
            break;
        touch(8 * MIB);
    }
    TP_END("init");
    return run_steps(10, 0.01, "nothing", do_nothing);
}

static void plot(int step) {
    (void)step;
    write_for(0.04);
}

SCENARIO(writing) {
    start();
    return run_steps(12, 0.01, "plot", plot);
}

SCENARIO(writing_outside_every_timer) {
    start();
    write_for(0.4);
    return run_steps(2, 0.01, "nothing", do_nothing);
}

static void sleep_or_plot(int step) {
    usleep(20000);
    if (step % 10 == 0) {
        TP_SCOPE("plot");
        write_for(0.02);
    }
}

SCENARIO(a_plot_file_every_ten_steps) {
    start();
    return run_steps(40, 0.001, "wait", sleep_or_plot);
}

#ifdef WITH_MPI
static void reduce(int step) {
    MPI_Allreduce(MPI_IN_PLACE, &step, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void wait_for_a_sleeper(int step) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        usleep(50000);
    reduce(step);
}

static int run_job(double solve, void (*body)(int step)) {
    MPI_Init(NULL, NULL);
    keep_to_one_cpu();
    start();
    run_steps(12, solve, "reduce", body);
    return MPI_Finalize();
}

SCENARIO(ranks_on_one_core) {
    return run_job(0.015, reduce);
}

SCENARIO(ranks_that_spin_for_a_sleeper) {
    return run_job(0, wait_for_a_sleeper);
}
#endif
