#include "core/timer/motion.h"

#include "base/clock.h"
#include "base/hush.h"
#include "base/sort.h"
#include "core/profile/flatten.h"
#include "core/timer/pause.h"
#include "core/timer/thread.h"

static bool is_mpi_call(const tpi_node *node) {
    return TPI_LOAD(node->is_pinned) && node->name && tpi_is_mpi_name(node->name);
}

/* Children come before their parents, so a node is in `around` by the time that it is read. */
static void add_thread(tpi_timer_motion *motion, const tpi_thread *thread) {
    tpi_index around = {0};
    for (const tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older) {
        uint64_t calls = TPI_LOAD(node->calls), mark = calls + (uint64_t)TPI_LOAD(node->ticks);
        bool is_call = is_mpi_call(node);
        bool is_around = tpi_index_find(&around, (size_t)node, "") != TPI_NONE;
        if (is_call || is_around)
            tpi_index_add(&around, (size_t)TPI_LOAD(node->parent), "", 0);
        if (is_call)
            motion->mpi_calls += calls;
        else if (!(node->key & TPI_GRAFT))
            *(is_around ? &motion->around_mark : &motion->apart_mark) += mark;
    }
    tpi_index_release(&around);
}

tpi_timer_motion tpi_timers_motion(bool urgent) {
    tpi_timer_motion motion = {.apart_mark = tpi_counted_steps()};
    tpi_hush hush;
    tpi_hush_begin(&hush);
    bool locked = tpi_threads_lock_to_read(urgent);
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next)
        if (tpi_thread_is_alive(thread))
            add_thread(&motion, thread);
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    tpi_hush_end(&hush);
    return motion;
}

/* Only a watched call leaves its beginning where it can be read: see level.h. */
static int64_t age_of(const tpi_node *node) {
    int64_t began = TPI_LOAD(node->ticks_before) - TPI_LOAD(node->ticks);
    bool is_known = TPI_LOAD(node->state) & TPI_STATE_WATCHED && !is_mpi_call(node) && began > 0;
    return is_known ? TPI_MAX(tpi_clock_now() - began, 0) : INT64_MAX;
}

static void add_open(tpi_pool *pool, tpi_stance *stance, int thread, const tpi_node *node) {
    tpi_text path = {0};
    tpi_path_put(&path, node->path);
    const char *where = tpi_pool_string(pool, tpi_text_string(&path));
    tpi_text_release(&path);
    if (where)
        TPI_APPEND(pool, stance->threads, stance->thread_count, (tpi_thread_stance){thread, where});
}

static int by_number(const void *left, const void *right, const void *unused) {
    const tpi_thread_stance *a = left, *b = right;
    (void)unused;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

int64_t tpi_timers_stand(tpi_pool *pool, tpi_stance *stance, bool urgent) {
    int64_t youngest = INT64_MAX;
    tpi_hush hush;
    tpi_hush_begin(&hush);
    bool locked = tpi_threads_lock_to_read(urgent);
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next) {
        const tpi_node *node = tpi_thread_is_alive(thread) ? tpi_thread_innermost(thread) : NULL;
        if (!node)
            continue;
        int64_t age = age_of(node);
        youngest = TPI_MIN(youngest, age);
        add_open(pool, stance, thread->number, node);
    }
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
    tpi_hush_end(&hush);
    tpi_sort(stance->threads, stance->thread_count, sizeof *stance->threads, by_number, NULL);
    return youngest;
}
