/* The CPU time in tp_step, against that of the steps that it ends. Each step sweeps an array,
 * so that the profiler finds its data out of the nearest caches. */
#include "base/process.h"
#include "base/text.h"
#include "tinyprof.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TIMERS = 1000, CHILDREN = 9, CELLS = 1 << 19, SECOND = 1000000 };

static char names[MOST_TIMERS][32];
static volatile double cells[CELLS];
static size_t next_cell;

static void work(size_t count) {
    for (; count; count--)
        cells[next_cell = (next_cell + 8) % CELLS] += 1;
}

static void run_timers(int count, size_t cells_each) {
    for (int outer = 0; outer < count; outer += 1 + CHILDREN) {
        tp_begin(names[outer]);
        work(cells_each);
        for (int inner = outer + 1; inner <= outer + CHILDREN; inner++) {
            tp_begin(names[inner]);
            work(cells_each);
            tp_end(names[inner]);
        }
        tp_end(names[outer]);
    }
}

static double microseconds_of(int timers, size_t cells_each) {
    int64_t start = tpi_thread_cpu_nanoseconds();
    for (int i = 0; i < 200; i++)
        run_timers(timers, cells_each);
    return 1e-3 * (double)(tpi_thread_cpu_nanoseconds() - start) / 200;
}

typedef struct step_case {
    int seconds, microseconds, timers;
    bool in_job;
} step_case;

/* Gives the share in per cent, and the microseconds that a step really took. */
static double measure(step_case one, double *length) {
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    setenv("OMPI_COMM_WORLD_SIZE", one.in_job ? "2" : "1", 1);
    if (tp_initialize(0, NULL) != TP_OK)
        exit(EXIT_FAILURE);
    size_t cells_each = 100;
    for (int i = 0; i < 3; i++)
        cells_each = 1 + (size_t)((double)cells_each * one.microseconds /
                                  microseconds_of(one.timers, cells_each));
    tp_reset();
    int steps = one.seconds * SECOND / one.microseconds;
    int64_t in_steps = 0, start = tpi_thread_cpu_nanoseconds();
    for (int step = 0; step < steps; step++) {
        run_timers(one.timers, cells_each);
        tpi_thread_cpu_nanoseconds(); /* the first reading is the slowest */
        int64_t before = tpi_thread_cpu_nanoseconds(), began = tpi_thread_cpu_nanoseconds();
        tp_step();
        int64_t took = tpi_thread_cpu_nanoseconds() - began - (began - before);
        in_steps += took;
    }
    double seconds = 1e-9 * (double)(tpi_thread_cpu_nanoseconds() - start);
    tp_finalize();
    *length = 1e6 * seconds / steps;
    return 100 * 1e-9 * (double)in_steps / seconds;
}

int main(void) {
    static const step_case cases[] = {{10, 1000, 1000, false},
                                      {10, 1000, 1000, true},
                                      {2, 1000, 1000, false},
                                      {2, 1000, 1000, true},
                                      {10, 20, 100, true}};
    setenv("TINYPROF_PARAMS", "tiny_profiler.output_file=/dev/null tiny_profiler.max_overhead=0",
           1);
    for (int i = 0; i < MOST_TIMERS; i++)
        tpi_format(names[i], sizeof names[i], "Solver::function_%d()", i);
    printf("The share of a run that is spent in tp_step\n");
    for (const step_case *one = cases; one < cases + TPI_COUNT(cases); one++) {
        double length = 0, share = measure(*one, &length);
        printf("  %2d s of steps of %4.0f us, %4d timers, %-8s  %.2f %%", one->seconds, length,
               one->timers, one->in_job ? "in a job" : "alone", share);
        if (one->seconds == 10)
            printf("  (target: under 0.5) %s", share < 0.5 ? "ok" : "MISSED");
        printf("\n");
    }
}
