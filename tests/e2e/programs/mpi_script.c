/* Takes the steps that follow "--", in order. "2:STEP" is for rank 2 alone, and "!2:STEP" for the
 * others. Words before "--" go to tp_initialize. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tinyprof.h>
#include <tinyprof/mpi.h>
#include <unistd.h>

/* Only a static link can reach this. */
long tpi_memory_fail_at(long nth) __attribute__((weak));

static int rank, word_count;
static char **words;
static MPI_Comm half;

static void say(const char *what, long value) {
    printf("rank %d %s %ld\n", rank, what, value);
    fflush(stdout);
}

static void finalize_mpi(void) {
    MPI_Finalize();
}

static void on_segfault(int number) {
    _exit(number == SIGSEGV ? 42 : 1);
}

static void allocate(const char *name) {
    tp_arena_alloc(tp_arena_create(name), 1000 * (size_t)(rank + 1));
}

static void await_file(const char *name) {
    while (access(name, F_OK) != 0)
        usleep(2000);
}

static void read_key(const char *key) {
    int value = -1;
    tp_params_int(tp_params_global(), key, &value);
    say(key, value);
}

static void many_timers(int count) {
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i + rank);
        tp_begin(name);
        tp_end(name);
    }
}

/* Fails each allocation of a run in turn, on one rank. Gives how many runs had a failure. */
static long starve(int victim) {
    for (long nth = 1;; nth++) {
        tpi_memory_fail_at(rank == victim ? nth : 0);
        int first = tp_initialize(word_count, words);
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        MPI_Comm_free(&copy);
        int last = tp_finalize();
        int seen[] = {first, -first, last, -last, tpi_memory_fail_at(0) > 0};
        MPI_Allreduce(MPI_IN_PLACE, seen, 5, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        if (seen[0] != -seen[1] || seen[2] != -seen[3])
            MPI_Abort(MPI_COMM_WORLD, 3);
        if (seen[4])
            return nth - 1;
    }
}

static void take(const char *step, const char *text) {
    int number = (int)strtol(text, NULL, 10);
#define STEP(name, ...)                                                                            \
    if (strcmp(step, name) == 0) {                                                                 \
        __VA_ARGS__;                                                                               \
        return;                                                                                    \
    }
    STEP("MPI_Init", MPI_Init(NULL, NULL), MPI_Comm_rank(MPI_COMM_WORLD, &rank))
    STEP("PMPI_Init", PMPI_Init(NULL, NULL), MPI_Comm_rank(MPI_COMM_WORLD, &rank))
    STEP("MPI_Finalize", MPI_Finalize())
    STEP("MPI_Finalize_at_exit", atexit(finalize_mpi))
    STEP("initialize", say(step, tp_initialize(word_count, words)))
    STEP("flush", say(step, tp_flush()))
    STEP("flush_local", say(step, tp_flush_local()))
    STEP("finalize", say(step, tp_finalize()))
    STEP("error", printf("rank %d error %s\n", rank, tp_last_error()), fflush(stdout))
    STEP("begin", tp_begin(text))
    STEP("end", tp_end(text))
    STEP("timers", many_timers(number))
    STEP("sleep", usleep(1000 * (unsigned)number))
    STEP("arena", allocate(text))
    STEP("read", read_key(text))
    STEP("chdir", say(step, chdir(text)))
    STEP("barrier", MPI_Barrier(MPI_COMM_WORLD))
    STEP("split", MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half))
    STEP("half_barrier", MPI_Barrier(half))
    STEP("use_half", say(step, tp_mpi_set_communicator(half)))
    STEP("use_null", say(step, tp_mpi_set_communicator(MPI_COMM_NULL)))
    STEP("free_half", MPI_Comm_free(&half))
    STEP("list", say(step, (long)tp_mpi_list(NULL, 0)))
    STEP("pid", say(step, getpid()))
    STEP("hang", MPI_Recv(&number, 1, MPI_INT, number, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE))
    STEP("abort", (MPI_Abort(MPI_COMM_WORLD, number), pause())) /* MPICH 5 returns from it */
    STEP("segfault", *(volatile int *)(size_t)number = 1)
    STEP("exit", exit(number))
    STEP("await", await_file(text))
    STEP("touch", fclose(fopen(text, "w")))
    STEP("use_self", say(step, tp_mpi_set_communicator(MPI_COMM_SELF)))
    STEP("use_world", say(step, tp_mpi_set_communicator(MPI_COMM_WORLD)))
    STEP("own_handler", signal(SIGSEGV, on_segfault))
    STEP("starve", say(step, starve(number)))
    fprintf(stderr, "no step is called %s\n", step);
    exit(2);
}

int main(int argc, char **argv) {
    const char *launched = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    rank = launched ? (int)strtol(launched, NULL, 10) : 0;
    for (words = argv; word_count < argc && strcmp(argv[word_count], "--") != 0;)
        word_count++;
    for (int i = word_count + 1; i < argc; i++) {
        char *step = argv[i], *colon = strchr(step, ':'), *equals = strchr(step, '=');
        bool others = *step == '!';
        if (equals)
            *equals = '\0';
        if (!colon || (strtol(step + others, NULL, 10) == rank) != others)
            take(colon ? colon + 1 : step, equals ? equals + 1 : "");
    }
    return 0;
}
