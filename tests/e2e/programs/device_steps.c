/* Steps on the device of device_queue.h. Each launches "push", and every third "sort" too; the host
 * then works beside them, and waits in "copy". It prints the steps in which "push" was waited for,
 * and what the queue took for it there, scaled to all steps. */
#include "device_queue.h"

#include <stdio.h>
#include <tinyprof.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static struct {
    double push, sort, host, growth, extra; /* in milliseconds */
    double steps, wait_every, marks_steps;
} options = {4, 2, 1, 0, 0, 100, 1, 1};

static double waited_until;

static void synchronize(void *unused) {
    (void)unused;
    queue_wait();
    waited_until = now();
}

static void read_options(void) {
#define READ(name) tp_params_double(tp_params_global(), "queue." #name, &options.name)
    READ(push), READ(sort), READ(host), READ(growth), READ(extra);
    READ(steps), READ(wait_every), READ(marks_steps);
}

/* Gives what the queue took, or 0 if nobody waited for it. */
static double launch(const char *name, double milliseconds) {
    TP_BEGIN(name);
    queue_launch(1e-3 * milliseconds);
    waited_until = 0;
    TP_END(name);
    return waited_until > 0 ? waited_until - queue.began : 0;
}

static double do_step(int step, int rank) {
    TP_SCOPE("step");
    double extra = step % 2 == rank % 2 ? options.extra : 0;
    double took = launch("push", options.push + step * options.growth + extra);
    if (step % 3 == 0)
        launch("sort", options.sort);
    TP_BEGIN("host");
    sleep_until(now() + 1e-3 * options.host);
    TP_END("host");
    TP_BEGIN("copy");
    if (step % (int)options.wait_every == 0)
        queue_wait();
    TP_END("copy");
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    return took;
}

int main(int argc, char **argv) {
    int rank = 0, count = 0, length = 0;
#ifdef WITH_MPI
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    tp_initialize(argc, argv);
    read_options();
    queue_start();
    tp_set_device_synchronize(synchronize, NULL);
    char steps[4096] = "";
    double sum = 0;
    for (int step = 1; step <= (int)options.steps; step++) {
        double took = do_step(step, rank);
        if (options.marks_steps > 0)
            tp_step();
        if (took > 0 && length < (int)sizeof steps - 16)
            length += snprintf(steps + length, 16, " %d", step);
        count += took > 0;
        sum += took;
    }
    TP_BEGIN("finish");
    queue_wait();
    TP_END("finish");
    fprintf(stderr, "synchronized:%s; push: %f\n", steps, count ? sum / count * options.steps : 0);
    tp_finalize();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
