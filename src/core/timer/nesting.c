#include "core/timer/nesting.h"

#include "base/error.h"
#include "core/profile/profile.h"
#include "core/timer/mistake.h"
#include "core/timer/observe.h"
#include "core/timer/repair.h"
#include "core/timer/step.h"
#include "tinyprof/run.h"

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
    tpi_hush hush; /* once for both */
    tpi_hush_begin(&hush);
    tp_path *path = tpi_path_child(parent->path, name, is_fold);
    node = path ? tpi_thread_node(thread, parent, name->id, path) : NULL;
    if (node)
        tpi_step_mark(node);
    tpi_hush_end(&hush);
    return node;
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
    tpi_catch_up(thread);
    tpi_name *name = name_of(slot, text);
    tpi_node *node = name ? child(thread, name, false) : NULL;
    if (node) {
        TPI_STORE(node->is_named_late, !slot);
        tpi_take_handover(thread, node); /* one that came as its last call was ending here */
        return tpi_enter_observed(thread, node);
    }
    bool too_deep = thread->current->path->depth >= TPI_MAX_DEPTH - 1;
    tpi_warn_of_limit(too_deep ? TPI_LIMIT_DEPTH : TPI_LIMIT_TIMERS, text ? text : "");
    name = tpi_name_intern(TPI_FOLD_NAME);
    start_folding(thread, name ? child(thread, name, true) : NULL);
    return &folded_scope;
}

/* It counts first, since a hook may begin timers of its own. */
void tpi_unwind_to(tpi_thread *thread, const tpi_node *outer) {
    if (thread->fold_depth)
        stop_folding(thread);
    size_t open = 0;
    for (const tpi_node *node = thread->current; node && node != outer; node = node->parent)
        open++;
    for (; open && thread->current != outer && thread->current->parent; open--) {
        if (is_timer(thread->current))
            tpi_cut_short(thread);
        else
            tpi_step_out(thread, thread->current);
    }
}

/* `ended` is ending while `inner`, which is inside it, is still open. */
static void warn_of_open_inner(const tpi_node *ended, const tpi_node *inner) {
    /* One warning serves all that are about to be cut short. */
    const tpi_name *named = NULL;
    for (; inner != ended; inner = inner->parent)
        if (is_timer(inner) && !TPI_LOAD(inner->ended_at) &&
            tpi_mistake_is_new(inner->path->name) && !named)
            named = inner->path->name;
    if (named && tpi_mistake_take_warning())
        tpi_warn("timer \"%.400s\" ended while \"%.400s\" was still open inside it",
                 ended->path->name->text, named->text);
}

static void end_open_node(tpi_thread *thread, tpi_node *node) {
    if (node != thread->current)
        warn_of_open_inner(node, thread->current);
    tpi_unwind_to(thread, node);
    if (thread->current == node)
        tpi_leave_observed(thread, node);
}

void tpi_end_slowly(unsigned *slot, const char *text) {
    tpi_thread *thread = tpi_thread_ready();
    tpi_name *name = thread && !end_folded(thread) ? name_of(slot, text) : NULL;
    if (!name)
        return;
    tpi_catch_up(thread);
    tpi_node *node = thread->current;
    while (is_timer(node) && node->key != name->id)
        node = node->parent;
    if (is_timer(node))
        end_open_node(thread, node);
    else
        tpi_end_absent_name(thread, name);
}

void tpi_end_scope_slowly(const void *scope) {
    tpi_thread *thread = tpi_self;
    if (scope == &folded_scope) {
        end_folded(thread);
        return;
    }
    tpi_catch_up(thread);
    tpi_node *node = thread->current;
    while (node && node != scope)
        node = node->parent;
    if (node)
        end_open_node(thread, node);
    else
        tpi_end_absent_scope(thread, scope);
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
        tpi_unwind_to(thread, graft->parent);
}

const char *tp_private_open_timer(size_t outward) {
    const tp_path *path = tp_current_path();
    for (; path && outward; outward--)
        path = path->parent;
    return path && path->depth ? path->name->text : NULL;
}

void tp_private_adopt_name(const char *name) {
    tp_adopt_begin(TPI_LOAD(tp_private_on) ? tpi_path_at_top(name) : NULL);
}
