/* A name's peak, when its sites are many and each changes by less than a window. */
#include "support/run.h"

#include <stdio.h>

enum { PARENTS = 60, BYTES = 20000 };
static tp_arena *arena;
static void *blocks[PARENTS];

static void *alloc_in(int parent, const char *name, size_t bytes) {
    char outer[16];
    snprintf(outer, sizeof outer, "%d", parent);
    tp_begin(outer);
    tp_begin(name);
    void *block = tp_arena_alloc(arena, bytes);
    tp_end(name);
    tp_end(outer);
    return block;
}

/* Moves each parent's block to the other name, so that the arena's bytes stay level. */
static void move_to(const char *name) {
    for (int i = 0; i < PARENTS; i++) {
        tp_arena_free(arena, blocks[i]);
        blocks[i] = alloc_in(i, name, BYTES);
    }
}

static void move_back(int unused) {
    (void)unused;
    move_to("x");
}

/* The clock stands still, so that after enough calls the frees take the fast path. */
TEST_REPEATED(a_names_peak_is_right_with_many_parents_and_two_threads, 2) {
    start_fake_run("");
    arena = tp_arena_create("a");
    for (int i = 0; i < _i * 600; i++)
        tp_arena_free(arena, tp_arena_alloc(arena, 0));
    move_to("y");
    move_to("x");
    tp_arena_free(arena, tp_arena_alloc(arena, 100 * KIB));
    move_to("y");
    on_threads(1, move_back);
    const tpi_profile *profile = snapshot();
    ck_assert_double_eq_tol(usage_by_name(profile, "a", "x")->peak_bytes.max, PARENTS * BYTES,
                            128 * KIB);
    ck_assert_double_eq_tol(usage_by_name(profile, "a", "y")->peak_bytes.max, PARENTS * BYTES,
                            128 * KIB);
}

/* Only the name leaves its window here, and only through frees that could take the fast path. */
TEST(a_names_frees_are_posted_though_each_site_has_few) {
    start_fake_run("");
    arena = tp_arena_create("a");
    for (int i = 0; i < 600; i++)
        tp_arena_free(arena, tp_arena_alloc(arena, 0));
    for (int i = 0; i < PARENTS; i++)
        alloc_in(i, (char[]){(char)('0' + i), 0}, 0);
    move_to("x");
    tp_arena_free(arena, alloc_in(0, "x", 100000));
    for (int i = 0; i < PARENTS; i++)
        alloc_in(i, "x", 0);
    for (int i = 0; i < PARENTS; i++) {
        tp_arena_free(arena, blocks[i]);
        blocks[i] = NULL;
        alloc_in(i, (char[]){(char)('0' + i), 0}, BYTES);
    }
    on_threads(1, move_back);
    ck_assert_double_eq_tol(usage_by_name(snapshot(), "a", "x")->peak_bytes.max,
                            PARENTS * BYTES + 100000, 128 * KIB);
}
