#include "core/timer/thread.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/signal_stack.h"
#include "core/hooks/hooks.h"
#include "core/timer/openmp.h"
#include "core/timer/tally.h"
#include "core/timer/timer.h"
#include "core/timer/warning.h"

#include <errno.h>
#include <pthread.h>

enum { SPARE_NODES = 100 };

/* The unregistered record is idle, and its root has no path, so it is always stale. */
static tpi_thread unregistered = {.current = &unregistered.root,
                                  .idle = &unregistered.root,
                                  .root = {.key = TPI_GRAFT, .children = TPI_MAP_INIT}};
static tpi_node top = {.key = TPI_GRAFT, .children = TPI_MAP_INIT, .path = &tpi_top};

TPI_THREAD_LOCAL tpi_thread *tpi_self = &unregistered;
struct tpi_fork_point tpi_fork_point = {&top};
tpi_thread *tpi_threads, *tpi_main_thread;
uint64_t tpi_threads_ended;

static tpi_pool pool;
static tpi_thread *free_records;
static int last_number;
static bool signal_stacks, has_unlocked_reader;
static pthread_key_t exit_key;
static bool have_exit_key;

static void set_role(tpi_thread *thread, tpi_role role) {
    thread->role = role;
    thread->idle = role == TPI_ROLE_WORKER ? &thread->root : NULL;
}

static void clear(tpi_thread *thread) {
    TPI_PUBLISH(thread->current, &thread->root);
    thread->fold_depth = 0;
    set_role(thread, thread->role == TPI_ROLE_WORKER ? TPI_ROLE_WORKER : TPI_ROLE_PLAIN);
    for (tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older) {
        TPI_STORE(node->ticks, 0);
        TPI_STORE(node->calls, 0);
    }
}

static bool is_mostly_unused(const tpi_thread *thread) {
    size_t all = 0, used = 0;
    for (const tpi_node *node = thread->newest; node; node = node->older, all++)
        used += node->calls != 0;
    return all > 4 * used + SPARE_NODES;
}

/* A record's nodes serve the next thread too, but each one's end must walk them all. */
static void drop_nodes(tpi_thread *thread) {
    TPI_PUBLISH(thread->newest, NULL);
    thread->root.children = (tpi_map)TPI_MAP_INIT;
    tpi_pool_release(&thread->pool);
}

bool tpi_threads_lock_to_read(bool urgent) {
    if (tpi_lock_take_unless_stuck(&tpi_tree_lock, urgent))
        return true;
    __atomic_store_n(&has_unlocked_reader, true, __ATOMIC_SEQ_CST);
    return false;
}

/* An ended thread's figures move to the paths, and its record serves the next thread. */
static void retire(void *record) {
    tpi_thread *thread = record;
    tpi_timers_end_all();
    tpi_signal_stack_remove(thread->signal_stack);
    tpi_self = &unregistered;
    tpi_lock_take(&tpi_tree_lock);
    if (thread != tpi_main_thread) {
        const tpi_node *nodes = tpi_tally_gather(thread, 0);
        tpi_threads_ended += tpi_tally_spend(nodes, TPI_TALLY_ENDED);
        bool is_cluttered = is_mostly_unused(thread);
        clear(thread);
        /* In this order: a reader without the lock is either seen here, or skips this record. */
        __atomic_store_n(&thread->alive, false, __ATOMIC_SEQ_CST);
        if (is_cluttered && !__atomic_load_n(&has_unlocked_reader, __ATOMIC_SEQ_CST))
            drop_nodes(thread);
        thread->next_free = free_records;
        free_records = thread;
    }
    tpi_lock_drop(&tpi_tree_lock);
}

static tpi_thread *take_record(void) {
    tpi_thread *thread = free_records;
    if (thread) {
        free_records = thread->next_free;
    } else if ((thread = tpi_pool_lines(&pool, sizeof *thread))) {
        thread->root = thread->fold = top;
        thread->current = &thread->root;
        thread->next = tpi_threads;
        TPI_PUBLISH(tpi_threads, thread);
    }
    return thread;
}

TPI_COLD static tpi_thread *enrol(void) {
    int saved = errno;
    tpi_role role = tpi_openmp_is_worker() ? TPI_ROLE_WORKER : TPI_ROLE_PLAIN;
    tpi_lock_take(&tpi_tree_lock);
    tpi_thread *thread = take_record();
    if (thread) {
        set_role(thread, role);
        thread->number = ++last_number;
        thread->alive = true;
    }
    tpi_lock_drop(&tpi_tree_lock);
    if (thread) {
        tpi_self = thread;
        if (have_exit_key)
            pthread_setspecific(exit_key, thread);
        if (TPI_LOAD(signal_stacks))
            tpi_signal_stack_install(&thread->signal_stack);
    }
    errno = saved;
    return thread;
}

/* A task that waits may run another of its kind. */
static bool lies_in_own_path(const tpi_node *node) {
    for (const tpi_node *outer = node->parent; outer; outer = outer->parent)
        if (outer->key == node->key && outer->path == node->path)
            return true;
    return false;
}

tpi_node *tpi_thread_node(tpi_thread *thread, tpi_node *parent, uint32_t key, tp_path *path) {
    tpi_node *node = tpi_map_find(&parent->children, key);
    if (node || !(node = tpi_map_add(&parent->children, &thread->pool, key, sizeof *node)))
        return node;
    node->path_number = path->number;
    node->path = path;
    node->parent = parent;
    node->children = (tpi_map)TPI_MAP_INIT;
    node->is_adopted = parent->is_adopted || (key & TPI_GRAFT && !(parent->key & TPI_GRAFT));
    node->is_repeat = node->is_adopted && !(key & TPI_GRAFT) && lies_in_own_path(node);
    node->older = thread->newest;
    TPI_PUBLISH(thread->newest, node);
    return node;
}

tpi_thread *tpi_thread_ready(void) {
    tpi_thread *thread = tpi_self == &unregistered ? enrol() : tpi_self;
    if (thread && tpi_thread_is_stale(thread)) {
        tp_path *path = TPI_ACQUIRE(tpi_fork_point.node)->path;
        tpi_node *graft = tpi_thread_node(thread, &thread->root, TPI_GRAFT | path->number, path);
        thread->idle = graft ? graft : &thread->root;
        TPI_PUBLISH(thread->current, thread->idle);
    }
    return thread;
}

const tpi_node *tpi_thread_site(void) {
    const tpi_thread *thread = TPI_ACQUIRE(tp_private_on) ? tpi_thread_ready() : NULL;
    return thread ? thread->current : &top;
}

bool tpi_timers_on_main_thread(void) {
    return tpi_self == TPI_LOAD(tpi_main_thread);
}

bool tpi_timers_were_used(void) {
    return TPI_ACQUIRE(tpi_top.next) != NULL;
}

static void set_up(void) {
    tpi_clock_init();
    have_exit_key = pthread_key_create(&exit_key, retire) == 0;
    tpi_hold_at_fork(TPI_LOCK_TIMER_TREE, &tpi_tree_lock, NULL, NULL);
}

static void become_main(tpi_thread *self) {
    last_number = 0;
    tpi_threads_ended = 0;
    for (tpi_thread *thread = tpi_threads; thread; thread = thread->next) {
        clear(thread);
        thread->number = thread == self || !thread->alive ? 0 : ++last_number;
    }
    for (tp_path *path = &tpi_top; path; path = path->next)
        path->ended = (tpi_tally){0};
    set_role(self, tpi_openmp_is_linked() ? TPI_ROLE_LEADER : TPI_ROLE_PLAIN);
    TPI_PUBLISH(tpi_fork_point.node, &top);
    TPI_STORE(tpi_main_thread, self);
}

bool tpi_timers_start(const tpi_timer_options *options) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    TPI_STORE(signal_stacks, options->signal_stacks);
    tpi_thread *self = tpi_thread_ready();
    if (!self || !tpi_name_intern(TPI_FOLD_NAME))
        return false;
    if (options->signal_stacks)
        tpi_signal_stack_install(&self->signal_stack);
    tpi_lock_take(&tpi_tree_lock);
    become_main(self);
    tpi_lock_drop(&tpi_tree_lock);
    tpi_warnings_start_run();
    tpi_detour_set(TPI_DETOUR_SLOW_CLOCK, !tpi_clock_is_counter);
    tpi_detour_set(TPI_DETOUR_SYNCHRONIZE, options->synchronize);
    return true;
}
