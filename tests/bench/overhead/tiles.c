/* Threads that take and give back blocks the size of AMR tiles, all in one arena and in two timers
 * by turns. Usage: tiles own|tracked|supplied THREADS BYTES...
 * Prints the nanoseconds for each block, of all threads together, in the median batch. */
#include <tinyprof.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 9, BLOCKS = 240000, BLOCKS_PER_TIMER = 60, MOST_THREADS = 8, MOST_SIZES = 3 };

static tp_arena *arena;
static int is_tracked, threads, size_count;
static size_t sizes[MOST_SIZES];
static pthread_barrier_t barrier;
static double began[BATCHES][MOST_THREADS], ended[BATCHES][MOST_THREADS];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void use_blocks(const char *timer) {
    char foreign[MOST_SIZES];
    TP_SCOPE(timer);
    for (int done = 0; done < BLOCKS_PER_TIMER; done += size_count)
        for (int i = 0; i < size_count; i++) {
            if (is_tracked) {
                tp_arena_track(arena, &foreign[i], sizes[i]);
                tp_arena_untrack(arena, &foreign[i]);
            } else {
                tp_arena_free(arena, tp_arena_alloc(arena, sizes[i]));
            }
        }
}

static void *work(void *number) {
    for (int batch = 0; batch < BATCHES; batch++) {
        pthread_barrier_wait(&barrier);
        began[batch][(size_t)number] = now();
        for (int turn = 0; turn < BLOCKS / threads / BLOCKS_PER_TIMER; turn++)
            use_blocks(turn % 2 ? "flux" : "update");
        ended[batch][(size_t)number] = now();
    }
    return NULL;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Not the best, in which the threads may have happened to run one after the other. */
static double median_seconds(void) {
    double spent[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        qsort(began[batch], (size_t)threads, sizeof(double), by_value);
        qsort(ended[batch], (size_t)threads, sizeof(double), by_value);
        spent[batch] = ended[batch][threads - 1] - began[batch][0];
    }
    qsort(spent, BATCHES, sizeof(double), by_value);
    return spent[BATCHES / 2];
}

static void *acquire(void *user, size_t bytes) {
    (void)user;
    return aligned_alloc(256, bytes);
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user, (void)bytes;
    free(chunk);
}

int main(int argc, char **argv) {
    size_count = argc - 3;
    threads = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    if (size_count < 1 || size_count > MOST_SIZES || threads < 1 || threads > MOST_THREADS ||
        tp_initialize(1, argv) != TP_OK)
        return EXIT_FAILURE;
    for (int i = 0; i < size_count; i++)
        sizes[i] = strtoul(argv[3 + i], NULL, 10);
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = acquire;
    memory.release = release;
    is_tracked = strcmp(argv[1], "tracked") == 0;
    arena = strcmp(argv[1], "supplied") == 0 ? tp_arena_create_over("bench", &memory)
                                             : tp_arena_create("bench");
    pthread_t thread[MOST_THREADS];
    pthread_barrier_init(&barrier, NULL, (unsigned)threads);
    for (size_t i = 0; i < (size_t)threads; i++)
        if (pthread_create(&thread[i], NULL, work, (void *)i))
            return EXIT_FAILURE;
    for (int i = 0; i < threads; i++)
        pthread_join(thread[i], NULL);
    printf("result %g\n", median_seconds() / BLOCKS * 1e9);
    return tp_arena_stat(arena, TP_STAT_FREES) != (size_t)BATCHES * BLOCKS || tp_finalize();
}
