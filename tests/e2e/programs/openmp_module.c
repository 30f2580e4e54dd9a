/* A module that brings its own OpenMP runtime. Its sums are right only if all of its calls reach
 * the same one. */
#include <omp.h>
#include <time.h>

#ifdef WITH_TIMERS
#include <tinyprof.h>
#else
#define TP_SCOPE(name)
#endif

static int sum;

static void add_up(void) {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
        sum += i;
    }
}

/* It runs under the loader's lock. */
__attribute__((constructor)) static void load(void) {
#pragma omp parallel num_threads(3)
    add_up();
}

int compute(void) {
    TP_SCOPE("compute");
    add_up();
#pragma omp parallel num_threads(3)
    {
        TP_SCOPE("inside");
        int thread = omp_get_thread_num();
        nanosleep(&(struct timespec){0, thread == 1 ? 80000000 : 20000000}, NULL);
#pragma omp atomic
        sum += thread;
        add_up();
    }
    return sum;
}
