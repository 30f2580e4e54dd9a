#include "base/fork.h"
#include "core/run/turn.h"
#include "support/run.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static tpi_lock params = TPI_LOCK_INIT(TPI_LOCK_PARAMS), tree = TPI_LOCK_INIT(TPI_LOCK_TIMER_TREE);

/* Gives the signal that ended the child, or 0. */
static int in_child(void (*body)(void)) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGABRT, SIG_DFL);
        body();
        _exit(0);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static bool params_came_first, tree_came_second;

static void after_params(void) {
    params_came_first = params.held && !tree.held;
}

static void after_tree(void) {
    tree_came_second = params.held && tree.held;
}

static void find_both_free(void) {
    _exit(params.held || tree.held);
}

TEST_REPEATED(fork_takes_locks_in_their_order_whichever_was_added_first, 2) {
    for (int i = 0; i < 2; i++) {
        if (i == _i)
            tpi_hold_at_fork(TPI_LOCK_PARAMS, &params, after_params, NULL);
        else
            tpi_hold_at_fork(TPI_LOCK_TIMER_TREE, &tree, after_tree, NULL);
    }
    ck_assert_int_eq(in_child(find_both_free), 0);
    ck_assert(params_came_first && tree_came_second);
    ck_assert(!params.held && !tree.held);
}

static void use_everything(void) {
    tp_begin("new");
    _exit(!tp_arena_alloc(tp_arena_create("third"), 1));
}

TEST(a_child_can_time_and_allocate_after_a_fork_with_every_kind_of_lock) {
    tp_arena_create("first");
    start_run("tiny_profiler.trace_file = trace.json");
    tp_arena_create("second");
    ck_assert_int_eq(in_child(use_everything), 0);
}

#ifdef TPI_CHECKED

static void take_backwards(void) {
    tpi_lock_take(&tree);
    tpi_lock_take(&params);
}

static void wait_backwards(void) {
    tpi_lock_try(&tree);
    tpi_lock_take_unless_stuck(&params, false);
}

static void take_two_of_one_rank(void) {
    tpi_lock_take(&params);
    tp_params_contains(tp_params_global(), "key");
}

static void take_one_without_a_rank(void) {
    tpi_lock_take(&(tpi_lock){0});
}

static void take_the_turn_last(void) {
    tpi_lock_take(&tree);
    tpi_turn_take(-1);
}

TEST_REPEATED(a_wait_out_of_order_aborts, 5) {
    void (*const mistakes[])(void) = {take_backwards, wait_backwards, take_two_of_one_rank,
                                      take_one_without_a_rank, take_the_turn_last};
    capture_stderr();
    ck_assert_int_eq(in_child(mistakes[_i]), SIGABRT);
    assert_contains(captured_stderr(), "was taken after one of rank");
}

static void take_in_order_then_try_backwards(void) {
    tpi_lock_take(&params);
    tpi_lock_take(&tree);
    tpi_lock_drop(&params);
    tpi_lock_try(&params);
    tpi_lock_drop(&params);
    tpi_lock_take_unless_stuck(&params, true);
}

TEST(a_try_or_a_timed_take_may_come_in_any_order) {
    ck_assert_int_eq(in_child(take_in_order_then_try_backwards), 0);
}

#endif
