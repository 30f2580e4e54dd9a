/* Does a little of all that a setting can change, and prints what it sees. EARLY and LATE hold a
 * key=value that it sets from code, before and after tp_initialize. END is "flush" for a flush
 * before the late one, "exit" or "abort". With OWN_WORDS it keeps its arguments to itself. */
#include <tinyprof.h>

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static bool is(const char *variable, const char *value) {
    const char *given = getenv(variable);
    return given && strcmp(given, value) == 0;
}

static void set_from(const char *variable) {
    char key[200], value[200];
    if (getenv(variable) && sscanf(getenv(variable), "%199[^=]=%199s", key, value) == 2 &&
        tp_params_set_string(tp_params_global(), key, value) != TP_OK)
        exit(99);
}

static void synchronize(void *count) {
    __atomic_add_fetch((int *)count, 1, __ATOMIC_RELAXED);
}

static void *work_aside(void *unused) {
    TP_SCOPE("aside");
    return unused;
}

static bool is_handled(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

static void *acquire(void *user, size_t bytes) {
    (void)user;
    return malloc(bytes);
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user, (void)bytes;
    free(chunk);
}

static void use_an_arena(void) {
    const char *name = getenv("ARENA") ? getenv("ARENA") : "a";
    tp_memory memory = {sizeof memory, .acquire = acquire, .release = release};
    tp_arena *arena =
        getenv("SUPPLY") ? tp_arena_create_over(name, &memory) : tp_arena_create(name);
    printf("reserved %zu\n", tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES) >> 20);
    size_t before = mallinfo2().hblkhd;
    void *large = tp_arena_alloc(arena, 64 << 20);
    printf("granted %d\nmalloc %d\n", large != NULL, mallinfo2().hblkhd - before >= 64 << 20);
    if (!large)
        puts(tp_last_error());
    tp_arena_free(arena, large);
    printf("kept %zu\n", tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES) >> 20);
    /* Only check_frees tells of this while the profiler is off. */
    if (getenv("BAD_FREE"))
        tp_arena_free(arena, (char *)tp_arena_calloc(arena, 1, 256) + 64);
}

/* For as long as AWAIT says, in hundredths of a second. */
static void await_checkpoint(void) {
    const char *given = getenv("AWAIT");
    for (int naps = given ? atoi(given) : 0; naps && access("p.json", F_OK); naps--)
        usleep(10000);
    printf("saved %d\n", access("p.json", F_OK) == 0);
}

int main(int argc, char **argv) {
    static int synchronized;
    int steps = 3, calls = getenv("HOT") ? 300000 : 100;
    pthread_t thread;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    set_from("EARLY");
    if (!getenv("NO_DEVICE"))
        tp_set_device_synchronize(synchronize, &synchronized);
    tp_status started = getenv("OWN_WORDS") ? tp_initialize(0, NULL) : tp_initialize(argc, argv);
    if (is("END", "flush"))
        tp_flush();
    set_from("LATE");
    if (getenv("LOAD"))
        tp_params_load_text(tp_params_global(), getenv("LOAD"));
    if (getenv("READS"))
        tp_params_int(tp_params_global(), getenv("READS"), &steps);
    for (int step = 0; step < steps; step++) {
        TP_BEGIN("step");
        for (int i = 0; i < calls; i++) {
            TP_SCOPE("inner");
        }
        TP_END("step");
        tp_step();
    }
    if (pthread_create(&thread, NULL, work_aside, NULL) || pthread_join(thread, NULL))
        return 99;
    use_an_arena();
    if (getenv("TRACK"))
        tp_arena_track(tp_arena_create("tracked"), &steps, sizeof steps);
    await_checkpoint();
    printf("started %d\nsteps %d\nsynchronized %d\nTERM %d\nWINCH %d\n", started, steps,
           synchronized > 0, is_handled(SIGTERM), is_handled(SIGWINCH));
    fflush(stdout);
    if (is("END", "abort"))
        abort();
    if (is("END", "exit"))
        return 0;
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    tp_status status = tp_finalize();
    MPI_Finalize();
    return (int)status;
#else
    return (int)tp_finalize();
#endif
}
