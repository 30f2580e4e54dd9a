/* Public structs from other headers than the library's. Each ends at a page that cannot be read. */
#include "base/sized.h"
#include "support/run.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* As the first release laid them out, in words. */
enum { MEMORY_WORDS = 6, HOOKS_WORDS = 7 };

/* The first `words` of a struct, with its size set to that. Words that it lacks are zero. */
static void *before_guard(const void *whole, size_t whole_bytes, size_t words) {
    size_t page = (size_t)getpagesize(), bytes = words * sizeof(size_t);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_NONE), 0);
    size_t *copy = memcpy(pages + page - bytes, whole, TPI_MIN(bytes, whole_bytes));
    *copy = bytes;
    return copy;
}

static void *acquire(void *user, size_t bytes) {
    (void)user;
    return aligned_alloc(256, bytes);
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user, (void)bytes;
    free(chunk);
}

static void count_copied(void *user, void *to, const void *from, size_t bytes) {
    (void)to, (void)from;
    *(size_t *)user += bytes;
}

TEST_REPEATED(supplied_memory_has_the_released_size_or_any_later_one, MEMORY_WORDS + 3) {
    size_t copied = 0, words = 1 + (size_t)_i;
    tp_memory memory = {
        .user = &copied, .acquire = acquire, .release = release, .copy = count_copied};
    tp_arena *arena = tp_arena_create_over("a", before_guard(&memory, sizeof memory, words));
    if (words < MEMORY_WORDS) {
        ck_assert_ptr_null(arena);
        assert_contains(tp_last_error(), "TP_MEMORY_INIT");
        return;
    }
    ck_assert_ptr_nonnull(tp_arena_realloc(arena, tp_arena_alloc(arena, 30), 5000));
    ck_assert_uint_eq(copied, 30);
    tp_arena_destroy(arena);
}

static void count_event(void *user, const tp_event *event) {
    (void)event;
    ++*(int *)user;
}

TEST_REPEATED(a_set_of_hooks_is_read_only_as_far_as_its_size, HOOKS_WORDS + 3) {
    int events = 0, words = 1 + _i;
    tp_hooks whole = {.user = &events, .begin = count_event, .step = count_event};
    const tp_hooks *hooks = before_guard(&whole, sizeof whole, (size_t)words);
    start_run("");
    ck_assert_int_eq(tp_hooks_add(hooks), words < 3 ? TP_BAD_CALL : TP_OK);
    tp_begin("t");
    tp_step();
    ck_assert_int_eq(events, (words >= 3) + (words >= HOOKS_WORDS));
    ck_assert_int_eq(tp_hooks_remove(hooks), words < 3 ? TP_BAD_CALL : TP_OK);
}

TEST(fields_that_a_shorter_struct_lacks_read_as_zero) {
    size_t given[] = {2 * sizeof(size_t), 7, 8}, own[] = {1, 1, 1};
    ck_assert(tpi_sized_read(own, sizeof own, given, sizeof(size_t)));
    ck_assert_mem_eq(own, ((size_t[]){sizeof own, 7, 0}), sizeof own);
}
