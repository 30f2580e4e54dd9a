/* An MPI program that may know nothing of tinyprof; with -DTIMED it has timers. It takes its words
 * as steps, like mpi_script.c: "2:STEP" is for rank 2 alone, and "!2:STEP" for the others. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef TIMED
#include <tinyprof.h>
#include <tinyprof/amrex_run.h>
#include <tinyprof/private.h>
#endif

static int rank;
static char *program;

static void say(const char *what, long value) {
    printf("rank %d %s %ld\n", rank, what, value);
    fflush(stdout);
}

static void require(int holds) {
    if (!holds)
        MPI_Abort(MPI_COMM_WORLD, 5);
}

/* Calls that any stray message or collective of a tool's would match. */
static void talk(void) {
    int size, got = -1, sum = 0, stray;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm copy;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[1]);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 3, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, statuses);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &stray, MPI_STATUS_IGNORE);
    MPI_Barrier(copy);
    MPI_Comm_free(&copy);
    require(got == (rank + size - 1) % size && statuses[0].MPI_TAG == 3 && !stray);
    say("sum", sum);
}

static void require_fatal_errors(MPI_Comm comm) {
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(comm, &handler);
    require(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
}

static void start_mpi(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    require_fatal_errors(MPI_COMM_WORLD);
    require_fatal_errors(MPI_COMM_SELF);
}

static void spawn(int count) {
    char *steps[] = {"MPI_Init", "talk", "leave_parent", "MPI_Finalize", NULL};
    MPI_Comm children;
    MPI_Comm_spawn(program, steps, count, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
}

static void leave_parent(void) {
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    MPI_Comm_disconnect(&parent);
}

static void await_file(const char *name) {
    while (access(name, F_OK) != 0)
        usleep(2000);
}

#ifdef TIMED
static void to_sink(void *user, const char *text, size_t bytes) {
    (void)user, (void)text;
    say("sink", bytes > 0);
}

static void load_nothing(int argc, char **argv) {
    (void)argc, (void)argv;
    tp_params_load_args(tp_params_global(), 0, NULL);
}

static void time_own_work(const char *prefix) {
    char name[64];
    snprintf(name, sizeof name, "%s_%d", prefix, rank);
    tp_begin(name);
    tp_end(name);
}
#endif

static void take(const char *step, char *text) {
    int number = (int)strtol(text, NULL, 10);
#define STEP(name, ...)                                                                            \
    if (strcmp(step, name) == 0) {                                                                 \
        __VA_ARGS__;                                                                               \
        return;                                                                                    \
    }
    STEP("MPI_Init", start_mpi())
    STEP("MPI_Finalize", MPI_Finalize())
    STEP("talk", talk())
    STEP("barrier", MPI_Barrier(MPI_COMM_WORLD))
    STEP("spawn", spawn(number))
    STEP("leave_parent", leave_parent())
    STEP("abort", (MPI_Abort(MPI_COMM_WORLD, number), pause())) /* MPICH 5 returns from it */
    STEP("_exit", _exit(number))
    STEP("fclose", fclose(number == 1 ? stdout : stderr))
    STEP("close", close(number))
    STEP("open", require(creat(text, 0666) <= 2))
    STEP("open_own", require(open(text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) <= 2))
    STEP("cloexec", fcntl(number, F_SETFD, FD_CLOEXEC))
    STEP("freopen", require(freopen(text, "w", stdout) != NULL))
    STEP("pid", say(step, getpid()))
    STEP("await", await_file(text))
    STEP("finds", say(step, access(text, R_OK) == 0))
#ifdef TIMED
    STEP("initialize", say(step, tp_initialize(*text ? 2 : 1, (char *[]){program, text, NULL})))
    STEP("adapter", say(step, tp_private_initialize_with(0, NULL, load_nothing)))
    STEP("has_all_ranks", say(step, tp_private_amrex()->has_all_ranks()))
    STEP("flush", say(step, tp_flush()))
    STEP("finalize", say(step, tp_finalize()))
    STEP("time", time_own_work(text))
    STEP("sink", tp_set_output(to_sink, NULL))
#endif
    fprintf(stderr, "no step is called %s\n", step);
    exit(2);
}

int main(int argc, char **argv) {
    const char *launched = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "PMIX_RANK");
    rank = launched ? (int)strtol(launched, NULL, 10) : 0;
    program = argv[0];
    for (int i = 1; i < argc; i++) {
        char *step = argv[i], *colon = strchr(step, ':'), *equals = strchr(step, '=');
        int others = *step == '!';
        if (equals)
            *equals = '\0';
        if (!colon || (strtol(step + others, NULL, 10) == rank) != others)
            take(colon ? colon + 1 : step, equals ? equals + 1 : step + strlen(step));
    }
    return 0;
}
