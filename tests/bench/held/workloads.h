/* Blocks that keep changing size, compiled once for each contestant, as C or C++. A contestant
 * defines the four functions declared below, and calls run_workload. Every page is touched. */
#ifndef BENCH_HELD_WORKLOADS_H
#define BENCH_HELD_WORKLOADS_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *take(size_t bytes);
static void give(void *block);
static void *enlarge(void *block, size_t bytes, size_t new_bytes);
/* By its own account, or 0. */
static size_t held_now(void);

enum { KIB = 1024, MIB = KIB * KIB, PAGE = 4096, MOST_BLOCKS = 4096 };

typedef struct array {
    char *start;
    size_t bytes;
} array;

static array arrays[MOST_BLOCKS];
static size_t live, peak, most_held;
static uint64_t state = 1;

static size_t random_below(size_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % bound;
}

static array fill(void *block, size_t bytes) {
    array a = {(char *)block, bytes};
    if (!block)
        exit(EXIT_FAILURE);
    for (size_t at = 0; at < bytes; at += PAGE)
        a.start[at] = 1;
    __asm__ volatile("" : : "r"(block) : "memory");
    size_t held = held_now();
    most_held = held > most_held ? held : most_held;
    live += bytes;
    peak = live > peak ? live : peak;
    return a;
}

static void drop(array *a) {
    if (a->start)
        give(a->start);
    live -= a->bytes;
    a->start = NULL;
    a->bytes = 0;
}

/* The new one is made while the old one lives. */
static void replace(array *a, size_t bytes) {
    array fresh = fill(take(bytes), bytes);
    drop(a);
    *a = fresh;
}

static void grow_one(void) {
    for (size_t bytes = 40; bytes <= 120; bytes += 2)
        replace(arrays, bytes * MIB);
}

static void grow_eight(void) {
    for (size_t bytes = 4 * (size_t)MIB; bytes < 32 * (size_t)MIB; bytes += bytes / 25)
        for (size_t i = 0; i < 8; i++)
            replace(&arrays[i], bytes + i * bytes / 16);
}

static void realloc_eight(void) {
    for (size_t bytes = 4 * (size_t)MIB; bytes < 32 * (size_t)MIB; bytes += bytes / 25)
        for (size_t i = 0; i < 8; i++) {
            array *a = &arrays[i];
            size_t larger = bytes + i * bytes / 16;
            live -= a->bytes;
            *a = fill(a->start ? enlarge(a->start, a->bytes, larger) : take(larger), larger);
        }
}

static void shrink_eight(void) {
    for (size_t bytes = 32 * (size_t)MIB; bytes > 4 * (size_t)MIB; bytes -= bytes / 25)
        for (size_t i = 0; i < 8; i++)
            replace(&arrays[i], bytes + i * bytes / 16);
}

/* Three levels of boxes, 8 to 64 cells a side with ghost cells, and four numbers in a cell. Each
 * step makes a level anew before it frees the old one, and the levels swell and ebb. */
static void regrid(void) {
    enum { PER_LEVEL = 512 };
    for (size_t step = 0; step < 150; step++) {
        array *level = &arrays[(1 + step % 3) * PER_LEVEL];
        size_t boxes = 20 + (step < 100 ? step : 200 - step) + random_below(20);
        for (size_t i = 0; i < boxes; i++) {
            size_t bytes = 4 * sizeof(double);
            for (int side = 0; side < 3; side++)
                bytes *= 8 * (1 + random_below(8)) + 4;
            replace(&arrays[i], bytes);
        }
        for (size_t i = 0; i < PER_LEVEL; i++) {
            drop(&level[i]);
            level[i] = arrays[i];
            memset(&arrays[i], 0, sizeof *arrays);
        }
    }
}

static void random_sizes(void) {
    for (int step = 0; step < 600; step++) {
        array *a = &arrays[random_below(8)];
        drop(a);
        replace(a, MIB + random_below(63 * (size_t)MIB));
    }
}

static size_t status_bytes(const char *key) {
    char line[256];
    size_t kib = 0;
    FILE *file = fopen("/proc/self/status", "r");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtoul(line + strlen(key), NULL, 10);
    if (!file || fclose(file) != 0)
        exit(EXIT_FAILURE);
    return kib * KIB;
}

/* Prints the CPU seconds, the peak of the live bytes, and the most that was held: by the
 * contestant's account or by the growth of the process, whichever is more. */
static void run_workload(const char *name) {
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {{"grow", grow_one},       {"grow8", grow_eight}, {"realloc", realloc_eight},
                     {"shrink", shrink_eight}, {"regrid", regrid},    {"random", random_sizes}};
    size_t before = status_bytes("VmRSS:");
    clock_t start = clock();
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        if (strcmp(workloads[i].name, name) == 0)
            workloads[i].run();
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    size_t growth = status_bytes("VmHWM:") - before;
    printf("result %g %zu %zu\n", seconds, peak, growth > most_held ? growth : most_held);
}

#endif
