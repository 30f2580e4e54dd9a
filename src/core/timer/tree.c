#include "core/timer/tree.h"

#include "base/clock.h"

/* The second shows what is left without the warming up. */
enum { FIRST_CALLS = 2 };

tp_path tpi_top = {.children = TPI_MAP_INIT};

static tp_path *last_listed = &tpi_top;
static uint32_t last_number;
static tpi_pool pool;

static tp_path *add(tp_path *parent, tpi_name *name) {
    tp_path *path = tpi_map_add(&parent->children, &pool, name->id, sizeof *path);
    if (!path)
        return NULL;
    path->number = last_number + 1;
    path->depth = parent->depth + 1;
    path->parent = parent;
    path->name = name;
    path->children = (tpi_map)TPI_MAP_INIT;
    TPI_STORE(last_number, path->number);
    return path;
}

static void list_after(tp_path *before, tp_path *path) {
    if (path->is_listed)
        return;
    path->is_listed = true;
    TPI_PUBLISH(path->next, before->next);
    TPI_PUBLISH(before->next, path);
    last_listed = before == last_listed ? path : last_listed;
}

void tpi_path_list_first(tp_path *path) {
    list_after(&tpi_top, path);
}

tpi_ended *tpi_path_ended(tp_path *path) {
    if (!path->ended)
        TPI_PUBLISH(path->ended, TPI_NEW(&pool, tpi_ended, 1));
    return path->ended;
}

void tpi_paths_forget_figures(void) {
    for (tp_path *path = &tpi_top; path; path = path->next) {
        if (path->ended)
            path->ended->tally = (tpi_tally){0};
        for (int mistake = 0; mistake < TPI_MISTAKES; mistake++)
            TPI_STORE(path->mistakes[mistake], 0);
    }
}

void tpi_paths_unlist(void) {
    for (tp_path *path = &tpi_top; path; path = path->next)
        path->is_listed = false;
    TPI_PUBLISH(tpi_top.next, NULL);
    last_listed = &tpi_top;
}

uint32_t tpi_path_count(void) {
    return TPI_LOAD(last_number) + 1;
}

tp_path *tpi_path_child(tp_path *parent, tpi_name *name, bool is_fold) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    tp_path *path = tpi_map_find(&parent->children, name->id);
    if (!path && last_number < (is_fold ? TPI_MAX_PATHS - 1 : TPI_MAX_TIMERS))
        path = add(parent, name);
    if (path)
        list_after(last_listed, path);
    tpi_tree_leave(&hush);
    return path;
}

tp_path *tpi_path_at_top(const char *text) {
    tpi_name *name = tpi_name_intern(text);
    return name ? tpi_path_child(&tpi_top, name, false) : NULL;
}

void tpi_path_put(tpi_text *text, const tp_path *path) {
    if (path->depth > 1) {
        tpi_path_put(text, path->parent);
        tpi_put(text, "/");
    }
    tpi_put(text, path->depth ? path->name->text : "(outside every timer)");
}

static bool needs_library(const tpi_node *node) {
    return __atomic_load_n(&node->ends_step, __ATOMIC_SEQ_CST) ||
           __atomic_load_n(&node->is_watched, __ATOMIC_SEQ_CST);
}

/* It looks again, since another thread may have changed the other reason meanwhile. */
static void set_timed_key(tpi_node *node) {
    bool needs = false;
    do {
        needs = needs_library(node);
        __atomic_store_n(&node->timed_key, needs ? TPI_NO_KEY : node->key, __ATOMIC_SEQ_CST);
    } while (needs != needs_library(node));
}

void tpi_node_set_ends_step(tpi_node *node, bool ends_step) {
    if (__atomic_exchange_n(&node->ends_step, ends_step, __ATOMIC_SEQ_CST) != ends_step)
        set_timed_key(node);
}

void tpi_node_watch(tpi_node *node, bool is_watched) {
    if (TPI_LOAD(node->is_watched) == is_watched)
        return;
    __atomic_store_n(&node->is_watched, is_watched, __ATOMIC_SEQ_CST);
    set_timed_key(node);
}

void tpi_measured_clear(tpi_measured *totals) {
    TPI_STORE(totals->calls, 0);
    TPI_STORE(totals->unread, 0);
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        TPI_STORE(totals->of[m], 0);
}

void tpi_node_forget_measures(tpi_node *node) {
    tpi_measures *measures = TPI_ACQUIRE(node->measures);
    if (measures) {
        TPI_STORE(measures->is_open, false);
        tpi_measured_clear(&measures->totals);
    }
}

void tpi_node_start_afresh(tpi_node *node) {
    tpi_node_forget_measures(node);
    TPI_STORE(node->calls_to_measure, FIRST_CALLS);
    TPI_STORE(node->was_hot, false);
    tpi_node_watch(node, true);
}

/* Not "below 0": skew between two cores' counters can leave a closed timer just there. */
static bool is_running(int64_t ticks) {
    return ticks < -tpi_clock_origin() / 2;
}

bool tpi_node_is_open(const tpi_node *node) {
    return is_running(TPI_LOAD(node->ticks));
}

int64_t tpi_node_all_ticks(const tpi_node *node, int64_t now) {
    int64_t ticks = TPI_LOAD(node->ticks);
    int64_t ended_at = TPI_LOAD(node->ended_at);
    if (is_running(ticks))
        ticks += ended_at ? ended_at : now ? now : tpi_clock_now();
    return ticks;
}

int64_t tpi_node_ticks(const tpi_node *node, int64_t now) {
    int64_t ticks = tpi_tare_read(&node->ticks_tare, tpi_node_all_ticks(node, now));
    return TPI_MAX(ticks, 0);
}

uint64_t tpi_node_calls(const tpi_node *node) {
    int64_t calls = tpi_tare_read(&node->calls_tare, (int64_t)TPI_LOAD(node->calls));
    return (uint64_t)TPI_MAX(calls, 0);
}
