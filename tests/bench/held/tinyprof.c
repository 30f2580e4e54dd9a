/* tinyprof as a contestant. Usage: tinyprof PARAMETER... -- default|supplied WORKLOAD */
#include <tinyprof.h>

#include "workloads.h"

#include <sys/mman.h>

static tp_arena *arena;

static void *acquire(void *user, size_t bytes) {
    (void)user;
    void *chunk = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return chunk == MAP_FAILED ? NULL : chunk;
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user;
    munmap(chunk, bytes);
}

static void copy(void *user, void *to, const void *from, size_t bytes) {
    (void)user;
    memcpy(to, from, bytes);
}

static void *take(size_t bytes) {
    return tp_arena_alloc(arena, bytes);
}

static void give(void *block) {
    tp_arena_free(arena, block);
}

static void *enlarge(void *block, size_t bytes, size_t new_bytes) {
    (void)bytes;
    return tp_arena_realloc(arena, block, new_bytes);
}

static size_t held_now(void) {
    return tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES);
}

int main(int argc, char **argv) {
    tp_memory memory = {
        .size = sizeof memory, .acquire = acquire, .release = release, .copy = copy};
    if (argc < 3 || tp_initialize(argc, argv) != TP_OK)
        return EXIT_FAILURE;
    arena = strcmp(argv[argc - 2], "supplied") == 0 ? tp_arena_create_over("bench", &memory)
                                                    : tp_arena_default();
    run_workload(argv[argc - 1]);
    return tp_finalize();
}
