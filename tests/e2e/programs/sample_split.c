/* Spends known CPU times in known functions. SCENARIO names a scenario. With PLAIN it knows
 * nothing of tinyprof. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "sample_work.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>
#ifdef PLAIN
#define TP_DISABLE
#endif
#include <tinyprof.h>
#ifdef PLAIN
#define tp_initialize(argc, argv) ((void)(argc), (void)(argv))
#define tp_finalize() ((void)0)
#endif
#ifdef WITH_MPI
#include <mpi.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

WORK(heavy)
WORK(light)
WORK(outside)
WORK(aside)
WORK(early)
WORK(brief)
WORK(hidden)

static void split(void) {
    TP_BEGIN("solve");
    heavy(0.45);
    TP_BEGIN("halo");
    light(0.15);
    TP_END("halo");
    TP_END("solve");
    usleep(200000);
    outside(0.2);
}

/* Each round takes just the period of 25 samples a second. */
static void keep_step(void) {
    double start = thread_seconds() - 0.004;
    for (int i = 0; i < 40; i++) {
        heavy(start + 0.04 * i + 0.02 - thread_seconds());
        light(start + 0.04 * i + 0.04 - thread_seconds());
    }
}

static void *run_aside(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    aside(0.25);
    return unused;
}

static int run_c11(void *unused) {
    (void)unused;
    TP_BEGIN("c11");
    light(0.25);
    TP_END("c11");
    return 7;
}

static pthread_barrier_t started;
static void *run_early(void *unused) {
    hidden(0.2);
    pthread_barrier_wait(&started);
    pthread_barrier_wait(&started);
    early(0.25);
    return unused;
}

/* The main thread only sleeps. */
static void threads(void) {
    pthread_t thread;
    thrd_t other;
    void *result = NULL;
    int code = 0;
    if (thrd_create(&other, run_c11, NULL) || pthread_create(&thread, NULL, run_aside, &code) ||
        pthread_join(thread, &result) || thrd_join(other, &code) || result != &code || code != 7)
        exit(99);
}

static void *run_brief(void *seconds) {
    brief(*(double *)seconds);
    return NULL;
}

static void short_threads(void) {
    for (int i = 0; i < 96; i++) {
        pthread_t thread;
        double seconds = 0.001 * (1 + i % 12);
        if (pthread_create(&thread, NULL, run_brief, &seconds) || pthread_join(thread, NULL))
            exit(99);
    }
}

static void pauses(void) {
    TP_BEGIN("all");
    hidden(0.2);
    tp_reset();
    heavy(0.25);
    tp_pause();
    hidden(0.2);
    tp_resume();
    light(0.2);
    TP_END("all");
}

static void in_kernel(void) {
    static char bytes[1 << 22];
    int zeros = open("/dev/zero", O_RDONLY);
    while (thread_seconds() < 0.4)
        if (read(zeros, bytes, sizeof bytes) != sizeof bytes)
            exit(99);
}

static void run_library(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    void (*work)(double) = NULL;
    *(void **)&work = library ? dlsym(library, name) : NULL;
    if (!work)
        exit(99);
    work(0.25);
    dlclose(library);
}

/* An earlier call leaves the runtime's addresses on the stack, where libc's frames will be. */
static __attribute__((noinline)) void litter(const void *address) {
    const void *volatile words[512];
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = address;
}

static void waits_then_reads(void) {
    static char bytes[1 << 22];
    FILE *zeros = fopen("/dev/zero", "r");
    run_library(NULL, "spin_in_kernel");
    const void *runtime = dlsym(RTLD_DEFAULT, "spin_in_kernel");
    FOR_CPU_SECONDS(0.25) {
        litter(runtime);
        if (!zeros || !fread(bytes, sizeof bytes, 1, zeros))
            exit(99);
    }
    if (zeros)
        fclose(zeros);
}

static void forks(void) {
    light(0.1);
    fflush(stdout);
    if (fork() == 0) {
        threads();
        heavy(0.3);
        exit(0);
    }
    int status = 1;
    if (wait(&status) < 0 || status)
        exit(99);
    aside(0.15);
}

static void runs_twice(int argc, char **argv) {
    hidden(0.15);
    tp_finalize();
    hidden(0.15);
    tp_initialize(argc, argv);
    heavy(0.25);
}

static void in_teams(void) {
#ifdef _OPENMP
    TP_BEGIN("team");
#pragma omp parallel num_threads(2)
    {
        double start = thread_seconds();
        (omp_get_thread_num() ? heavy : light)(omp_get_thread_num() ? 0.5 : 0.15);
#pragma omp barrier
        printf("in_team %f\n", thread_seconds() - start);
    }
    TP_END("team");
#endif
}

static void in_ranks(void) {
#ifdef WITH_MPI
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    TP_BEGIN("step");
    heavy(rank ? 0.6 : 0.2);
    double start = thread_seconds();
    MPI_Barrier(MPI_COMM_WORLD);
    printf("in_barrier %f\n", thread_seconds() - start);
    TP_END("step");
#endif
}

/* Each is a new file. The second began after this call did. */
static void die_after_checkpoints(void) {
    for (int i = 0; i < 2; i++) {
        unlink("p.json");
        for (int waits = 0; access("p.json", F_OK) != 0 && waits < 6000; waits++)
            usleep(10000);
    }
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    pthread_t thread = 0;
    const char *scenario = getenv("SCENARIO");
    if (!scenario)
        return 99;
#define IS(name) (strcmp(scenario, name) == 0)
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    if (IS("early")) {
        pthread_barrier_init(&started, NULL, 2);
        pthread_create(&thread, NULL, run_early, NULL);
        pthread_barrier_wait(&started);
    }
    tp_initialize(argc, argv);
    if (IS("early")) {
        pthread_barrier_wait(&started);
        pthread_join(thread, NULL);
    } else if (IS("unloads")) {
        run_library("./first.so", "first");
        run_library("./second.so", "second");
    } else if (IS("twice")) {
        runs_twice(argc, argv);
    } else {
        (IS("threads")  ? threads
         : IS("waits")  ? waits_then_reads
         : IS("rhythm") ? keep_step
         : IS("short")  ? short_threads
         : IS("pauses") ? pauses
         : IS("kernel") ? in_kernel
         : IS("forks")  ? forks
         : IS("teams")  ? in_teams
         : IS("ranks")  ? in_ranks
                        : split)();
    }
    fflush(stdout);
    if (IS("dies"))
        abort();
    if (IS("killed"))
        die_after_checkpoints();
    tp_finalize();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
