/* The workloads, compiled once for each contestant, as C or C++. A contestant first defines
 *     TIMED(literal)    a timer to the end of the block
 *     void timed_by_name(int i)    begin and end by names[i]
 *     void *take(size_t bytes), void give(void *block)
 * and then calls run_workload. That prints the best time of one operation, and their number. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define NOINLINE __attribute__((noinline))

enum { NAMES = 1000, LIVE_BLOCKS = 1024, PAGE = 4096, BATCHES = 25 };

static char names[NAMES][24];

static void timed_by_name(int i);
static void *take(size_t bytes);
static void give(void *block);

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static size_t churn_size(uint64_t *state) {
    return 16 + next_random(state) % (8192 - 15);
}

static void touch(char *block, size_t bytes) {
    for (size_t at = 0; at < bytes; at += PAGE)
        block[at] = 1;
    block[bytes - 1] = 1;
    KEEP(block);
}

NOINLINE static void timed_function(void) {
    TIMED("work");
    KEEP(0);
}

static void timer(long count) {
    for (long i = 0; i < count; i++)
        timed_function();
}

#define LEAF(name)                                                                                 \
    NOINLINE static void name(void) {                                                              \
        TIMED(#name);                                                                              \
        KEEP(0);                                                                                   \
    }                                                                                              \
    struct name
LEAF(a);
LEAF(b);
LEAF(c);
LEAF(d);
LEAF(e);
LEAF(f);

/* Eight timers on two levels, so that no lookup repeats the one before it. */
static void tree(long count) {
    for (long i = 0; i < count; i += 8) {
        TIMED("branch");
        a(), b(), c(), d(), e(), f();
        timed_function();
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
NOINLINE static void split(int depth) {
    TIMED("work");
    if (depth) {
        split(depth - 1);
        split(depth - 1);
    }
    KEEP(0);
}

/* Each level of a recursion is a timer of its own. The top one has 31 calls in it. */
static void recursion(long count) {
    for (long i = 0; i < count; i += 31)
        split(4);
}

static void by_name(long count) {
    for (long i = 0; i < count; i += NAMES)
        for (int name = 0; name < NAMES; name++)
            timed_by_name(name);
}

static void fixed(long count) {
    for (long i = 0; i < count; i++) {
        void *block = take(256);
        KEEP(block);
        give(block);
    }
}

static void churn(long count) {
    static __thread void *live[LIVE_BLOCKS];
    static __thread uint64_t state = 1;
    for (int i = 0; i < LIVE_BLOCKS && !live[LIVE_BLOCKS - 1]; i++)
        live[i] = take(churn_size(&state));
    for (long i = 0; i < count; i++) {
        void **slot = &live[next_random(&state) % LIVE_BLOCKS];
        give(*slot);
        *slot = take(churn_size(&state));
        KEEP(*slot);
    }
}

/* More than any thread cache holds. */
static void burst(long count) {
    static void *blocks[10000];
    for (long done = 0; done < count; done += 10000) {
        for (int i = 0; i < 10000; i++)
            blocks[i] = take(256);
        for (int i = 0; i < 10000; i++)
            give(blocks[i]);
    }
}

static void scratch(long count) {
    for (long i = 0; i < count; i++) {
        TIMED("work");
        void *small = take(4096), *big = take((size_t)(32 + 8 * (i % 4)) << 10);
        KEEP(small);
        KEEP(big);
        give(big);
        give(small);
    }
}

static void large(long count) {
    for (long i = 0; i < count; i++) {
        size_t bytes = (size_t)1 << (20 + i % 7);
        char *block = (char *)take(bytes);
        touch(block, bytes);
        give(block);
    }
}

typedef struct workload {
    const char *name;
    void (*run)(long count);
    long count; /* per batch and thread */
    int threads;
} workload;

static const workload workloads[] = {
    {"timer", timer, 40000, 1},   {"timer2", timer, 200000, 2},       {"tree", tree, 40000, 1},
    {"names", by_name, 40000, 1}, {"fixed", fixed, 40000, 1},         {"churn", churn, 20000, 1},
    {"churn2", churn, 20000, 2},  {"scratch", scratch, 20000, 1},     {"large", large, 14, 1},
    {"burst", burst, 20000, 1},   {"recursion", recursion, 62000, 1},
};

static pthread_barrier_t barrier;

static void *second_thread(void *argument) {
    const workload *w = (const workload *)argument;
    for (int batch = 0; batch < BATCHES; batch++) {
        pthread_barrier_wait(&barrier);
        w->run(w->count);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

/* A batch lasts until both threads have finished. */
static long time_workload(const workload *w) {
    pthread_t other;
    double best = 1e9;
    pthread_barrier_init(&barrier, NULL, (unsigned)w->threads);
    if (w->threads == 2 && pthread_create(&other, NULL, second_thread, (void *)w))
        exit(EXIT_FAILURE);
    for (int batch = 0; batch < BATCHES; batch++) {
        pthread_barrier_wait(&barrier);
        double start = now();
        w->run(w->count);
        pthread_barrier_wait(&barrier);
        double spent = now() - start;
        best = spent < best ? spent : best;
    }
    if (w->threads == 2)
        pthread_join(other, NULL);
    long total = w->count * BATCHES * w->threads;
    printf("result %g %ld\n", best / (double)w->count * 1e9, total);
    return total;
}

static double resident_bytes(void) {
    long size = 0, pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%ld %ld", &size, &pages) != 2)
        exit(EXIT_FAILURE);
    fclose(file);
    return (double)(pages * PAGE);
}

/* Growth in resident size over bytes asked for. Every other large block is a power of two. */
static long measure_footprint(int is_large) {
    uint64_t state = 1;
    long count = 0;
    double asked = 0, before = resident_bytes();
    for (; asked < 256e6; count++) {
        size_t bytes = !is_large ? churn_size(&state)
                                 : ((size_t)1 << 20) + count % 2 * (next_random(&state) >> 11);
        touch((char *)take(bytes), bytes);
        asked += (double)bytes;
    }
    printf("result %g %ld\n", (resident_bytes() - before) / asked, count);
    return count;
}

static void *do_nothing(void *unused) {
    return unused;
}

/* Gives the number of operations. */
static long run_workload(const char *name) {
    TIMED("outer");
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "kernel_%d", i);
    /* Once a process has had a second thread, libraries drop their single-thread shortcuts. */
    pthread_t thread;
    if (getenv("BENCH_THREADED") && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return time_workload(&workloads[i]);
    return measure_footprint(strcmp(name, "footprint_large") == 0);
}

#endif
