/* Hooks that never return. tests/e2e has those that throw. */
#include "support/run.h"

#include <setjmp.h>

static jmp_buf target;
static int calls, jumps_left;

static void jump(void *user) {
    (void)user;
    calls++;
    tp_begin("inside"); /* must call no callback */
    tp_end("inside");
    if (jumps_left && jumps_left--)
        longjmp(target, 1);
}

static void jumping_hook(void *user, const tp_event *event) {
    (void)event;
    jump(user);
}

/* Its frames write to all that they cover. */
static TPI_NOINLINE void begin_at_depth(int depth) {
    volatile uintptr_t frame[2] = {0};
    if (depth)
        begin_at_depth(depth - 1);
    else
        tp_begin("timer");
    frame[0] = frame[1];
}

TEST_REPEATED(a_callback_that_jumps_is_called_again_from_any_depth, 6) {
    start_run(_i < 3 ? "" : "tiny_profiler.device_synchronize_around_region = 1");
    if (_i < 3)
        tp_hooks_add(&(tp_hooks){.size = sizeof(tp_hooks), .begin = jumping_hook});
    else
        tp_set_device_synchronize(jump, NULL);
    jumps_left = 1;
    if (!setjmp(target))
        begin_at_depth(200);
    begin_at_depth(_i % 3 * 200);
    ck_assert_int_eq(calls, 2);
}

TEST(a_free_hook_that_jumps_leaves_the_limit_right) {
    start_run("tiny_profiler.arena.default.limit = 1000");
    tp_hooks_add(&(tp_hooks){.size = sizeof(tp_hooks), .free = jumping_hook});
    jumps_left = 1;
    if (!setjmp(target))
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 1000));
    ck_assert_ptr_nonnull(tp_arena_alloc(tp_arena_default(), 1000));
    tp_arena_destroy(tp_arena_default());
}
