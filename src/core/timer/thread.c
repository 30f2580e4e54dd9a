#include "core/timer/thread.h"

#include "base/signal_stack.h"
#include "core/hooks/detour.h"

#include <errno.h>
#include <pthread.h>

enum { SPARE_NODES = 100 };

static int ask_nothing(void) {
    return 0;
}

static int ask_as_leader(void) {
    return tpi_openmp_in_team();
}

static int ask_as_worker(void) {
    return tpi_thread_is_stale(tpi_self);
}

/* The unregistered record is idle, and its root has no path, so it is always stale. */
static tpi_thread unregistered = {.current = &unregistered.root,
                                  .ask = ask_nothing,
                                  .idle = &unregistered.root,
                                  .by_name = TPI_MAP_INIT,
                                  .root = {.key = TPI_GRAFT, .children = TPI_MAP_INIT}};
static tpi_node top = {.key = TPI_GRAFT, .children = TPI_MAP_INIT, .path = &tpi_top};
static tpi_node *const at_top = &top;

TPI_THREAD_LOCAL tpi_thread *tpi_self = &unregistered;
/* An alias, so that a second core in the process never writes the one that programs read. */
extern TPI_THREAD_LOCAL struct tp_private_stack *tp_private_thread
    __attribute__((alias("tpi_self"), used));
struct tpi_fork_point tpi_fork_point = {NULL, &at_top};
tpi_thread *tpi_threads, *tpi_main_thread;
uint64_t tpi_threads_ended;

static tpi_pool pool;
static tpi_thread *free_records;
static int last_number;
static uint64_t last_life;
static bool signal_stacks, has_unlocked_reader;
static pthread_key_t exit_key;
static bool have_exit_key;

void tpi_thread_set_role(tpi_thread *thread, tpi_role role) {
    thread->role = role;
    thread->idle = role == TPI_ROLE_WORKER ? &thread->root : NULL;
    thread->ask = thread->idle              ? ask_as_worker
                  : role == TPI_ROLE_LEADER ? ask_as_leader
                                            : ask_nothing;
    thread->answer = 0;
    thread->lap.is_on = false;
    if (role != TPI_ROLE_PLAIN)
        tpi_detour_set(TPI_DETOUR_OPENMP, true);
}

void tpi_keep_fork_point(tpi_thread *leader) {
    bool in_team = tpi_openmp_in_team();
    if (in_team != leader->answer) {
        TPI_STORE(leader->current->state, leader->current->state | TPI_STATE_FORK_POINT);
        TPI_PUBLISH(tpi_fork_point.kept, in_team ? leader->current : NULL);
        leader->answer = in_team;
    }
    if (tpi_openmp_may_have_team())
        *(leader->lap.is_on ? &leader->lap.usual_ask : &leader->ask) = omp_in_parallel;
}

static void clear_node(tpi_node *node) {
    TPI_STORE(node->ticks, 0);
    TPI_STORE(node->calls, 0);
    TPI_STORE(node->counted_key, TPI_NO_KEY);
    TPI_STORE(node->has_estimate, false);
    TPI_STORE(node->is_pinned, false);
    TPI_STORE(node->ended_at, 0);
    tpi_tare_change(&node->ticks_tare, 0, TPI_RESET);
    tpi_tare_change(&node->calls_tare, 0, TPI_RESET);
    if (node->take)
        *node->take = (tpi_take){0};
    if (node->name)
        tpi_node_start_afresh(node);
}

static void clear(tpi_thread *thread) {
    TPI_PUBLISH(thread->current, &thread->root);
    thread->fold_depth = 0;
    TPI_STORE(thread->handovers, 0);
    memset(thread->cuts, 0, sizeof thread->cuts);
    tpi_thread_set_role(thread, thread->role == TPI_ROLE_WORKER ? TPI_ROLE_WORKER : TPI_ROLE_PLAIN);
    memset(&thread->budget, 0, sizeof thread->budget);
    memset(&thread->watching, 0, sizeof thread->watching);
    memset(&thread->measuring, 0, sizeof thread->measuring);
    thread->anchored = NULL;
    clear_node(&thread->root);
    tpi_node_forget_measures(&thread->root);
    for (tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older)
        clear_node(node);
}

static bool is_mostly_unused(const tpi_thread *thread) {
    size_t all = 0, used = 0;
    for (const tpi_node *node = thread->newest; node; node = node->older, all++)
        used += node->calls != 0;
    return all > 4 * used + SPARE_NODES;
}

/* A record's nodes serve the next thread or run too, but each one's end must walk them all. */
static void drop_nodes(tpi_thread *thread) {
    TPI_PUBLISH(thread->newest, NULL);
    thread->root.estimate = NULL;
    TPI_PUBLISH(thread->root.measures, NULL);
    thread->root.latest_child = NULL;
    thread->root.children = thread->by_name = (tpi_map)TPI_MAP_INIT;
    tpi_pool_release(&thread->takes);
    /* They stay mapped until the next time: an old scope or a worker may still point to one. */
    tpi_pool_release(&thread->dropped);
    thread->dropped = thread->pool;
    thread->pool = (tpi_pool){0};
}

bool tpi_threads_lock_to_read(bool urgent) {
    if (tpi_lock_take_unless_stuck(&tpi_tree_lock, urgent))
        return true;
    __atomic_store_n(&has_unlocked_reader, true, __ATOMIC_SEQ_CST);
    return false;
}

void tpi_threads_set_up(void (*on_exit)(void *thread)) {
    have_exit_key = pthread_key_create(&exit_key, on_exit) == 0;
}

void tpi_thread_detach(tpi_thread *thread) {
    tpi_signal_stack_remove(thread->signal_stack);
    tpi_self = &unregistered;
}

void tpi_thread_recycle(tpi_thread *thread, bool had_calls) {
    bool is_cluttered = is_mostly_unused(thread);
    /* In this order: a reader without the lock is either seen here, or skips this record. */
    __atomic_store_n(&thread->alive, false, __ATOMIC_SEQ_CST);
    tpi_threads_ended += had_calls;
    clear(thread);
    if (is_cluttered && !__atomic_load_n(&has_unlocked_reader, __ATOMIC_SEQ_CST))
        drop_nodes(thread);
    thread->next_free = free_records;
    free_records = thread;
}

static tpi_thread *take_record(void) {
    tpi_thread *thread = free_records;
    if (thread) {
        free_records = thread->next_free;
    } else if ((thread = tpi_pool_lines(&pool, sizeof *thread))) {
        thread->root = thread->fold = top;
        thread->current = &thread->root;
        thread->by_name = (tpi_map)TPI_MAP_INIT;
        thread->next = tpi_threads;
        TPI_PUBLISH(tpi_threads, thread);
    }
    return thread;
}

TPI_COLD static tpi_thread *enrol(void) {
    int saved = errno;
    tpi_role role = tpi_openmp_is_worker() ? TPI_ROLE_WORKER : TPI_ROLE_PLAIN;
    tpi_hush hush;
    tpi_tree_enter(&hush);
    tpi_thread *thread = tpi_self; /* a signal handler may have come first */
    bool is_new = thread == &unregistered && (thread = take_record());
    if (is_new) {
        tpi_thread_set_role(thread, role);
        thread->number = ++last_number;
        thread->life = ++last_life;
        thread->alive = true;
        tpi_self = thread;
    }
    tpi_tree_leave(&hush);
    if (is_new) {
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

static tpi_node *add_node(tpi_thread *thread, tpi_node *parent, uint32_t key, tp_path *path) {
    tpi_node *node = tpi_map_find(&parent->children, key);
    if (node)
        return node;
    tpi_namesakes *same = tpi_map_find(&thread->by_name, key);
    if ((!same && !(same = tpi_map_add(&thread->by_name, &thread->pool, key, sizeof *same))) ||
        !(node = tpi_map_add(&parent->children, &thread->pool, key, sizeof *node)))
        return NULL;
    node->namesake = same->newest;
    same->newest = node;
    node->path_number = path->number;
    node->counted_key = TPI_NO_KEY;
    node->timed_key = TPI_NO_KEY;
    node->name = key & TPI_GRAFT ? NULL : path->name->text;
    if (node->name)
        tpi_node_start_afresh(node);
    node->parent = parent;
    node->children = (tpi_map)TPI_MAP_INIT;
    node->is_adopted = parent->is_adopted || (key & TPI_GRAFT && !(parent->key & TPI_GRAFT));
    TPI_PUBLISH(node->path, path);
    node->is_repeat = node->is_adopted && !(key & TPI_GRAFT) && lies_in_own_path(node);
    node->older = thread->newest;
    TPI_PUBLISH(thread->newest, node);
    return node;
}

/* A signal handler's timer must not find a node half made. It may also have made this one. */
tpi_node *tpi_thread_node(tpi_thread *thread, tpi_node *parent, uint32_t key, tp_path *path) {
    tpi_node *node = tpi_map_find(&parent->children, key);
    tpi_hush hush;
    if (node)
        return node;
    tpi_hush_begin(&hush);
    node = add_node(thread, parent, key, path);
    tpi_hush_end(&hush);
    return node;
}

tpi_thread *tpi_thread_ready(void) {
    tpi_thread *thread = tpi_self == &unregistered ? enrol() : tpi_self;
    if (thread && tpi_thread_is_stale(thread)) {
        tp_path *path = TPI_LOAD(tpi_fork_node()->path);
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

bool tpi_threads_start_run(bool with_signal_stacks) {
    TPI_STORE(signal_stacks, with_signal_stacks);
    tpi_thread *self = tpi_thread_ready();
    if (!self)
        return false;
    if (with_signal_stacks)
        tpi_signal_stack_install(&self->signal_stack);
    tpi_hush hush;
    tpi_tree_enter(&hush);
    last_number = 0;
    tpi_threads_ended = 0;
    tpi_paths_forget_figures();
    tpi_paths_unlist();
    if (is_mostly_unused(self) && !__atomic_load_n(&has_unlocked_reader, __ATOMIC_SEQ_CST))
        drop_nodes(self);
    for (tpi_thread *thread = tpi_threads; thread; thread = thread->next) {
        clear(thread);
        for (const tpi_node *node = TPI_ACQUIRE(thread->newest); node; node = node->older)
            if (!(node->key & TPI_GRAFT))
                tpi_path_list_first(node->path);
        thread->number = thread == self || !thread->alive ? 0 : ++last_number;
    }
    tpi_thread_set_role(self, tpi_openmp_is_linked() ? TPI_ROLE_LEADER : TPI_ROLE_PLAIN);
    TPI_PUBLISH(tpi_fork_point.kept, NULL);
    TPI_PUBLISH(tpi_fork_point.current, &self->current);
    TPI_STORE(tpi_main_thread, self);
    tpi_tree_leave(&hush);
    return true;
}
