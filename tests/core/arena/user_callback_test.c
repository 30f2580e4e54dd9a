/* Callbacks that jump, block, fork or call the library. tests/e2e has those that throw. */
#include "device.h"

#include <setjmp.h>
#include <sys/wait.h>
#include <unistd.h>

static tp_arena *arena;
static callback chosen;
static jmp_buf target;
static void *kept;

#define assert_stat(which, value) ck_assert_uint_eq(tp_arena_stat(arena, TP_STAT_##which), value)

/* With a limit of 30 MiB, of which `kept` has one. */
static void start(callback which, void (*on_call)(callback)) {
    arena = create_device(64 * MIB, true);
    tp_arena_set(arena, TP_OPTION_LIMIT, 30 * MIB);
    tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, 0);
    kept = tp_arena_alloc(arena, MIB);
    chosen = which;
    device.on_call = on_call;
}

static void cause_chosen_call(void) {
    if (chosen == COPY)
        kept = tp_arena_realloc(arena, tp_arena_realloc(arena, kept, 12 * MIB), MIB);
    else
        tp_arena_free(arena, tp_arena_calloc(arena, 12, MIB));
}

static void check_that_all_is_usable(void) {
    device.on_call = NULL;
    assert_stat(LIVE_BYTES, MIB);
    assert_stat(FAILED, 0);
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 29 * MIB));
    ck_assert_ptr_null(tp_arena_alloc(arena, 1));
    tp_arena_free(arena, kept);
    assert_stat(BAD_FREES, 0);
    assert_stat(RESIDENT_BYTES, device.held);
    tp_arena_destroy(arena);
    ck_assert_uint_eq(device.held, 0);
}

static void jump(callback which) {
    if (which == chosen)
        longjmp(target, 1);
}

static void survive_jump(int unused) {
    (void)unused;
    if (!setjmp(target)) {
        cause_chosen_call();
        ck_abort_msg("no jump");
    }
}

TEST_REPEATED(a_callback_may_jump_again_and_again, CALLBACKS) {
    start(_i, jump);
    for (int i = 0; i < 20; i++)
        survive_jump(0);
    check_that_all_is_usable();
}

TEST_REPEATED(a_callback_may_jump_on_a_thread_that_never_returns, CALLBACKS) {
    start(_i, jump);
    on_threads(1, survive_jump);
    check_that_all_is_usable();
}

static void use_same_arena(callback which) {
    if (which != chosen)
        return;
    device.on_call = NULL;
    char *block = tp_arena_calloc(arena, 10, MIB);
    ck_assert_ptr_nonnull(block);
    tp_arena_free(arena, block);
}

TEST_REPEATED(a_callback_may_use_its_own_arena, CALLBACKS) {
    start(_i, use_same_arena);
    cause_chosen_call();
    ck_assert(!device.on_call);
    check_that_all_is_usable();
}

static void use_same_arena_as_thread(int unused) {
    (void)unused;
    use_same_arena(chosen);
}

static void wait_for_another_thread(callback which) {
    static bool waiting;
    if (which == chosen && !waiting) {
        waiting = true;
        on_threads(1, use_same_arena_as_thread);
    }
}

TEST_REPEATED(a_callback_may_wait_for_a_thread_that_uses_its_arena, CALLBACKS) {
    start(_i, wait_for_another_thread);
    cause_chosen_call();
    ck_assert(!device.on_call);
    check_that_all_is_usable();
}

static void take_the_limit(callback which) {
    (void)which;
    device.on_call = NULL;
    ck_assert_ptr_nonnull(tp_arena_alloc(arena, 20 * MIB));
}

TEST(a_limit_holds_though_it_was_used_up_during_a_callback) {
    start(ACQUIRE, take_the_limit);
    ck_assert_ptr_null(tp_arena_alloc(arena, 20 * MIB));
    assert_contains(tp_last_error(), "would pass its limit");
    assert_stat(LIVE_BYTES, 21 * MIB);
}

TEST(a_request_over_the_limit_calls_no_callback) {
    start(ACQUIRE, jump);
    ck_assert_ptr_null(tp_arena_alloc(arena, 30 * MIB));
}

#ifndef TESTS_SANITIZED
static pid_t child = -1;

static void split(callback which) {
    if (which == chosen && child < 0)
        child = fork();
}

TEST_REPEATED(a_callback_may_fork_and_both_processes_go_on, CALLBACKS) {
    start(_i, split);
    cause_chosen_call();
    if (child == 0) {
        tp_arena_destroy(arena);
        _exit(device.held != 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    check_that_all_is_usable();
}
#endif
