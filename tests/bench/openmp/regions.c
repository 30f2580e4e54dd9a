/* Prints the nanoseconds of each workload on two threads: the best of many short rounds. */
#include <omp.h>
#include <stdio.h>
#include <tinyprof.h>

enum { ROUNDS = 200, REGIONS = 200, SIBLINGS = 10000, WORK = 20000 };

static void empty(void) {
    for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel
        __asm__ volatile("");
    }
}

static void barriers(void) {
#pragma omp parallel
    for (int i = 0; i < REGIONS; i++) {
#pragma omp barrier
    }
}

static void timed(void) {
    for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel
        { TP_SCOPE("inside"); }
    }
}

static void working(void) {
    for (int i = 0; i < REGIONS / 20; i++) {
#pragma omp parallel
        for (unsigned long step = 0, value = 1; step < WORK; step++) {
            value *= value;
            __asm__ volatile("" : "+r"(value));
            value *= value;
            __asm__ volatile("" : "+r"(value));
        }
    }
}

static void measure(const char *name, void (*workload)(void), int count) {
    double least = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = omp_get_wtime();
        workload();
        double seconds = omp_get_wtime() - start;
        least = seconds < least ? seconds : least;
    }
    printf("%s: %f\n", name, 1e9 * least / count);
}

int main(int argc, char **argv) {
    tp_initialize(argc, argv);
    omp_set_num_threads(2);
    measure("empty region", empty, REGIONS);
    measure("barrier", barriers, REGIONS);
    measure("region with a timer", timed, REGIONS);
#pragma omp parallel
    for (int i = 0; i < SIBLINGS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tp_begin(name);
        tp_end(name);
    }
    measure("the same, among 10,000", timed, REGIONS);
    measure("region with work", working, REGIONS / 20);
    return tp_finalize();
}
