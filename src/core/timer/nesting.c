/* The slow paths: a timer's first call, limits, wrong nesting and adoption. */
#include "core/profile/profile.h"
#include "core/timer/record.h"
#include "core/timer/timer.h"
#include "core/timer/warning.h"

/* The scope of a begin that was folded. */
static char folded_scope;

static bool is_timer(const tpi_node *node) {
    return !(node->key & TPI_GRAFT);
}

static tpi_node *child(tpi_thread *thread, tpi_name *name, bool is_fold) {
    tpi_node *parent = thread->current;
    tpi_node *node = tpi_map_find(&parent->children, name->id);
    if (node || parent->path->depth >= (is_fold ? TPI_MAX_DEPTH : TPI_MAX_DEPTH - 1))
        return node;
    tp_path *path = tpi_path_child(parent->path, name, is_fold);
    return path ? tpi_thread_node(thread, parent, name->id, path) : NULL;
}

/* Without `row`, the time stays with the enclosing timer. */
static void start_folding(tpi_thread *thread, tpi_node *row) {
    if (row)
        tpi_enter_observed(thread, row);
    thread->fold_row = row;
    thread->fold_depth = 1;
    TPI_STORE(thread->fold.parent, thread->current);
    TPI_STORE(thread->fold.path, thread->current->path);
    thread->fold.path_number = thread->current->path_number;
    TPI_PUBLISH(thread->current, &thread->fold);
}

static void stop_folding(tpi_thread *thread) {
    thread->fold_depth = 0;
    TPI_PUBLISH(thread->current, thread->fold.parent);
    if (thread->fold_row)
        tpi_leave_observed(thread, thread->fold_row);
}

/* Gives false if the thread is not folding. */
static bool end_folded(tpi_thread *thread) {
    if (!thread->fold_depth)
        return false;
    if (--thread->fold_depth == 0)
        stop_folding(thread);
    return true;
}

static tpi_name *name_of(unsigned *slot, const char *text) {
    tpi_name *name = tpi_name_intern(text);
    if (name && slot && !TPI_LOAD(*slot))
        TPI_STORE(*slot, name->id);
    return name;
}

void *tpi_begin_slowly(unsigned *slot, const char *text) {
    tpi_thread *thread = tpi_thread_ready();
    if (!thread)
        return NULL;
    if (thread->fold_depth) {
        thread->fold_depth++;
        if (thread->fold_row)
            TPI_BUMP(thread->fold_row->calls, 1);
        return &folded_scope;
    }
    tpi_name *name = name_of(slot, text);
    tpi_node *node = name ? child(thread, name, false) : NULL;
    if (node)
        return tpi_enter_observed(thread, node);
    bool too_deep = thread->current->path->depth >= TPI_MAX_DEPTH - 1;
    tpi_warn_of_limit(too_deep ? TPI_LIMIT_DEPTH : TPI_LIMIT_TIMERS, text ? text : "");
    name = tpi_name_intern(TPI_FOLD_NAME);
    start_folding(thread, name ? child(thread, name, true) : NULL);
    return &folded_scope;
}

/* Leaves everything inside `outer`. It counts first, since a hook may begin timers of its own. */
static void unwind_to(tpi_thread *thread, const tpi_node *outer) {
    if (thread->fold_depth)
        stop_folding(thread);
    size_t open = 0;
    for (const tpi_node *node = thread->current; node && node != outer; node = node->parent)
        open++;
    for (; open && thread->current != outer && thread->current->parent; open--) {
        if (is_timer(thread->current))
            tpi_leave_observed(thread, thread->current);
        else
            tpi_step_out(thread, thread->current);
    }
}

static void end_open_node(tpi_thread *thread, const tpi_node *node) {
    if (node != thread->current)
        tpi_warn_of_open_inner(node, thread->current);
    unwind_to(thread, node->parent);
}

void tpi_end_slowly(unsigned *slot, const char *text) {
    tpi_thread *thread = tpi_thread_ready();
    tpi_name *name = thread && !end_folded(thread) ? name_of(slot, text) : NULL;
    if (!name)
        return;
    const tpi_node *node = thread->current;
    while (is_timer(node) && node->key != name->id)
        node = node->parent;
    if (is_timer(node))
        end_open_node(thread, node);
    else
        tpi_warn_of_stray_end(name, thread->current);
}

/* A scope that is not open was ended by a repair, which has warned, or by the end of its run. */
void tpi_end_scope_slowly(const void *scope) {
    tpi_thread *thread = tpi_self;
    if (scope == &folded_scope) {
        end_folded(thread);
        return;
    }
    for (const tpi_node *node = thread->current; node; node = node->parent) {
        if (node == scope) {
            end_open_node(thread, node);
            return;
        }
    }
}

void tpi_timers_end_all(void) {
    tpi_thread *thread = tpi_self;
    unwind_to(thread, thread->idle ? thread->idle : &thread->root);
}

const tp_path *tp_current_path(void) {
    const tp_path *path = tpi_thread_site()->path;
    return path == &tpi_top ? NULL : path;
}

void tp_adopt_begin(const tp_path *parent) {
    tpi_thread *thread = TPI_ACQUIRE(tp_private_on) ? tpi_thread_ready() : NULL;
    if (!thread)
        return;
    if (thread->fold_depth) {
        thread->fold_depth++;
        return;
    }
    tp_path *path = parent ? (tp_path *)parent : &tpi_top;
    tpi_node *graft = tpi_thread_node(thread, thread->current, TPI_GRAFT | path->number, path);
    if (graft)
        tpi_step_into(thread, graft);
    else
        start_folding(thread, NULL);
}

void tp_adopt_end(void) {
    tpi_thread *thread = tpi_self;
    if (end_folded(thread))
        return;
    const tpi_node *graft = thread->current;
    while (is_timer(graft))
        graft = graft->parent;
    if (graft->parent && graft != thread->idle)
        unwind_to(thread, graft->parent);
}
