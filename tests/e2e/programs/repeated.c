/* Does one kind of work in STRETCHES equal stretches. Nothing from a stretch is cleared away. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <tinyprof.h>

enum { STRETCHES = 8, STEPS = 128 };
static char *arguments[] = {(char[]){"repeated"}, (char[]){"tiny_profiler.output_file=/dev/null"}};
static tp_arena *device;

static const char *name_of(int number) {
    static char name[16];
    snprintf(name, sizeof name, "%d", number);
    return name;
}

static void time_a_block(int number) {
    tp_begin(name_of(number));
    tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 99));
    tp_end(name_of(number));
}

/* The addresses are never used. */
static void *acquire(void *user, size_t bytes) {
    static uintptr_t next = 1 << 30;
    (void)user;
    return (void *)((next += bytes) - bytes);
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user, (void)chunk, (void)bytes;
}

/* Each step leaves a hole that is too small for the next. */
static void holes(int step) {
    void *gone = tp_arena_alloc(device, 128 << 10);
    tp_arena_alloc(device, 128 << 10);
    tp_arena_free(device, gone);
    tp_arena_alloc_aligned(device, step % 2 ? 4096 : 1, 65 << 10);
}

static void resident(int step) {
    if (step % 16 == 0) {
        tp_arena *arena = tp_arena_create(name_of(step));
        tp_arena_alloc(arena, 100);
        tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES);
    }
}

static void runs(int step) {
    time_a_block(step);
    if (step % 16 == 0) {
        tp_finalize();
        tp_initialize(2, arguments);
    }
}

static void resets(int step) {
    time_a_block(step);
    tp_arena_reset(tp_arena_default());
}

static void counts(int step) {
    time_a_block(step);
    tp_arena_stat(tp_arena_default(), TP_STAT_ALLOCS);
}

static void totals(int step) {
    time_a_block(step);
    tp_timer_totals(name_of(step), NULL, NULL);
}

static const struct {
    const char *name;
    void (*step)(int);
} kinds[] = {{"holes", holes},   {"resident", resident}, {"runs", runs},
             {"resets", resets}, {"counts", counts},     {"totals", totals}};

static void stretch(void (*step)(int), int first) {
    for (int i = first; i < first + STEPS; i++)
        step(i);
}

int main(int argc, char **argv) {
    void (*volatile not_inlined)(void (*)(int), int) = stretch;
    tp_memory memory = {.size = sizeof memory, .acquire = acquire, .release = release};
    tp_initialize(2, arguments);
    device = tp_arena_create_over("device", &memory);
    tp_arena_set(device, TP_OPTION_RELEASE_THRESHOLD, 0);
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
        for (int i = 0; argc == 2 && strcmp(argv[1], kinds[k].name) == 0 && i < STRETCHES; i++)
            not_inlined(kinds[k].step, i * STEPS);
    return 0;
}
