#include "base/memory.h"
#include "support/run.h"

#include <jansson.h>
#include <sys/wait.h>
#include <unistd.h>

/* ThreadSanitizer cannot follow threads that start after a fork. */
#ifndef TESTS_UNDER_tsan

enum { SURVIVED, NOTHING_FAILED, BROKEN };

static tp_arena *arena;
static void *handed_over;

static void work(int number) {
    (void)number;
    TP_SCOPE("thread");
    tp_arena_free(arena, handed_over);
    tp_arena_free(arena, tp_arena_alloc(arena, 10));
}

static void use_everything(void) {
    int n = 0;
    tp_params_int(tp_params_view(tp_params_global(), "app"), "n", &n);
    tp_set_label("commit", "abc");
    arena = tp_arena_create("a");
    TP_SCOPE("main");
    tp_adopt_begin(tp_current_path());
    TP_REGION_BEGIN("init");
    handed_over = tp_arena_alloc(arena, 100);
    void *large = tp_arena_alloc_aligned(arena, 64, 1000);
    void *larger = tp_arena_realloc(arena, large, MIB);
    tp_arena_free(arena, larger ? larger : large);
    TP_REGION_END("init");
    tp_adopt_end();
    on_threads(1, work);
}

/* One failure may cost a row, or the whole run if it strikes at the start. It may not cost a
 * crash, a leaked block, a broken file or an unexplained error. */
static int try_failure(long nth) {
    tpi_memory_fail_at(nth);
    tp_status started = start_run("FILE = inputs");
    use_everything();
    tp_status ended = tp_finalize();
    if (tpi_memory_fail_at(0) > 0)
        return NOTHING_FAILED;
    if (tp_arena_stat(arena, TP_STAT_LIVE_BYTES) || ended != TP_OK)
        return BROKEN;
    if (started != TP_OK)
        return *tp_last_error() ? SURVIVED : BROKEN;
    return json_load_file("p.json", 0, NULL) && access("report", F_OK) == 0 ? SURVIVED : BROKEN;
}

TEST(each_of_our_own_allocations_may_fail_in_turn) {
    write_file("inputs", "app.n = 2*3\napp.nn = 1\ntiny_profiler.profile_file = p.json\n"
                         "tiny_profiler.output_file = report\ntiny_profiler.report = tree amrex\n"
                         "tiny_profiler.arena.a.limit = 1GB\n");
    capture_stderr();
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (long nth = 1;; nth++) {
        unlink("p.json");
        unlink("report");
        pid_t child = fork();
        if (child == 0)
            _exit(try_failure(nth));
        int status = 0;
        waitpid(child, &status, 0);
        if (WIFEXITED(status) && WEXITSTATUS(status) == NOTHING_FAILED) {
            ck_assert_int_gt(nth, 100);
            return;
        }
        ck_assert_msg(status == SURVIVED, "failing allocation %ld gave status %#x", nth, status);
    }
}

#endif
