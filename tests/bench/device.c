/* The wall time of the same steps with no synchronization, with a fraction of 0.02, and with all
 * of them. The three take turns. Every run draws the same steps, so each step keeps its best round.
 */
#include "e2e/programs/device_queue.h"

#include <stdio.h>
#include <tinyprof.h>

enum { STEPS = 101, ROUNDS = 9, WAYS = 3 };
#define TARGET_PER_CENT 1.0

/* The host works for `host_seconds` before each launch, and waits at the end of a step. */
typedef struct workload {
    const char *title;
    int kernels;
    double kernel_seconds, host_seconds;
} workload;

static void synchronize(void *unused) {
    (void)unused;
    queue_wait();
}

static void do_step(const workload *work) {
    TP_SCOPE("step");
    for (int i = 0; i < work->kernels; i++) {
        TP_SCOPE("launch");
        for (double end = now() + work->host_seconds; now() < end;) {
        }
        queue_launch(work->kernel_seconds);
    }
    TP_SCOPE("wait");
    queue_wait();
}

static void measure(const workload *work, char *setting, double best[STEPS]) {
    char *words[] = {"device", "tiny_profiler.output_file=/dev/null", setting, NULL};
    tp_initialize(3, words);
    double start = now();
    for (int step = 0; step < STEPS; step++) {
        do_step(work);
        tp_step();
        double end = now();
        best[step] = best[step] > 0 && best[step] < end - start ? best[step] : end - start;
        start = end;
    }
    tp_finalize();
}

int main(void) {
    static const workload workloads[] = {{"8 kernels of 1 ms", 8, 1e-3, 1e-4},
                                         {"40 kernels of 0.1 ms", 40, 1e-4, 1e-5}};
    char *settings[WAYS] = {"tiny_profiler.device_synchronize_fraction=0",
                            "tiny_profiler.device_synchronize_fraction=0.02",
                            "tiny_profiler.device_synchronize_around_region=true"};
    queue_start();
    tp_set_device_synchronize(synchronize, NULL);
    printf("%-22s %10s %14s %12s\n", "A step has", "its time", "fraction 0.02", "every step");
    for (size_t w = 0; w < sizeof workloads / sizeof *workloads; w++) {
        double steps[WAYS][STEPS] = {{0}}, best[WAYS] = {0};
        for (int turn = 0; turn < ROUNDS * WAYS; turn++)
            measure(&workloads[w], settings[turn % WAYS], steps[turn % WAYS]);
        for (int way = 0; way < WAYS; way++)
            for (int step = 0; step < STEPS; step++)
                best[way] += steps[way][step];
        double cost = 100 * (best[1] / best[0] - 1);
        printf("%-22s %7.2f ms %+12.2f %% %+10.1f %%  %s\n", workloads[w].title,
               1e3 * best[0] / STEPS, cost, 100 * (best[2] / best[0] - 1),
               cost < TARGET_PER_CENT ? "meets the target of 1 %" : "MISSES the target of 1 %");
    }
    return 0;
}
