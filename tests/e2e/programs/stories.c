/* stories STORY [ENDING]: a run whose true story is known. Its work is sleep, so that a busy
 * machine does not change the story. ENDING is "unmarked", for no tp_step, or "hang". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tinyprof.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static const char *story;
static int rank, ranks = 1;

static int is(const char *name) {
    return strcmp(story, name) == 0;
}

static void work(const char *timer, int microseconds) {
    tp_begin(timer);
    if (microseconds)
        usleep((unsigned)microseconds);
    tp_end(timer);
}

static int push_time(int step) {
    if (is("moving"))
        return step % ranks == rank ? 60000 : 0;
    if (is("fixed"))
        return rank == 1 ? 60000 : 0;
    if (is("slowing"))
        return 1500 * step;
    if (is("spike"))
        return step == 140 ? 700000 : 0;
    if (is("healthy")) /* it warms up, and is stalled once */
        return step < 3 ? 60000 : step == 17 ? 120000 : 15000;
    return 1000;
}

static void exchange(void) {
#ifdef WITH_MPI
    enum { BYTES = 32 << 20 };
    static char out[BYTES], in[BYTES];
    TP_SCOPE("halo");
    for (int i = 0; is("talking") && i < 4; i++)
        MPI_Sendrecv(out, BYTES, MPI_CHAR, (rank + 1) % ranks, 0, in, BYTES, MPI_CHAR,
                     (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
#endif
}

static void take_step(int step) {
    TP_SCOPE("step");
    work("push", push_time(step));
    work("solve", is("spike") ? 100 : 1000);
    if (is("leak")) {
        TP_SCOPE("regrid");
        tp_arena_alloc(tp_arena_default(), 1 << 20);
    }
    if (is("leak") || is("healthy")) {
        TP_SCOPE("scratch");
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 8 << 20));
    }
    if (is("healthy") && step % 10 == 0)
        work("plot", 80000);
    exchange();
}

int main(int argc, char **argv) {
    const char *ending = argc > 2 ? argv[2] : "";
    story = argv[1];
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    tp_initialize(0, NULL);
    int steps = is("spike") ? 300 : is("moving") || is("fixed") ? 12 : 40;
    for (int step = 1; step <= steps; step++) {
        take_step(step);
        if (strcmp(ending, "unmarked") != 0)
            tp_step();
    }
    if (strcmp(ending, "hang") == 0) {
        printf("hanging %d\n", (int)getpid());
        fflush(stdout);
        pause();
    }
    tp_finalize();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
