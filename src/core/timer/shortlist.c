#include "core/timer/shortlist.h"

#include "core/timer/tally.h"

struct tpi_shortlist {
    struct candidate {
        const tp_path *path;
        int64_t weight;
    } * entries;
    size_t count, most, lightest;
    bool overflowed;
};

void tpi_shortlist_offer(tpi_shortlist *list, const tp_path *path, int64_t weight) {
    if (list->overflowed && weight <= list->entries[list->lightest].weight)
        return;
    size_t at = 0;
    while (at < list->count && list->entries[at].path != path)
        at++;
    list->overflowed |= at == list->most;
    at = at == list->most ? list->lightest : at;
    if (at == list->count || weight > list->entries[at].weight)
        list->entries[at] = (struct candidate){path, weight};
    list->count += at == list->count;
    for (size_t i = 0; i < list->count; i++)
        if (list->entries[i].weight < list->entries[list->lightest].weight)
            list->lightest = i;
}

size_t tpi_capture_slot(const tpi_capture *capture, const tp_path *path) {
    return tpi_path_slot(&capture->kept, path);
}

static void keep(tpi_capture *capture, const tp_path *path) {
    for (; path && tpi_index_find(&capture->kept, path->number, "") == TPI_NONE;
         path = path->parent)
        if (tpi_index_add(&capture->kept, path->number, "", capture->kept.count) == TPI_NONE)
            capture->scratch.failed = true;
}

bool tpi_capture_choose(tpi_capture *capture, void (*offer)(tpi_capture *, tpi_shortlist *)) {
    tpi_shortlist list = {TPI_NEW(&capture->scratch, struct candidate, capture->most),
                          .most = capture->most};
    if (!list.entries)
        return false;
    keep(capture, &tpi_top);
    offer(capture, &list);
    for (size_t i = 0; i < list.count; i++)
        keep(capture, list.entries[i].path);
    capture->profile->meta.shortened |= list.overflowed;
    return !capture->scratch.failed;
}

static void offer_timers(tpi_capture *capture, tpi_shortlist *list) {
    bool locked = tpi_threads_lock_to_read(capture->urgent);
    for (const tp_path *path = &tpi_top; path; path = TPI_ACQUIRE(path->next))
        if (TPI_ACQUIRE(path->ended) && path->ended->tally.calls)
            tpi_shortlist_offer(list, path, path->ended->tally.of[TPI_INCLUSIVE].max);
    for (const tpi_thread *thread = TPI_ACQUIRE(tpi_threads); thread; thread = thread->next) {
        const tpi_node *node = tpi_thread_is_alive(thread) ? TPI_ACQUIRE(thread->newest) : NULL;
        for (; node; node = node->older) {
            if (node->key & TPI_GRAFT || !TPI_LOAD(node->calls))
                continue;
            if (tpi_node_is_open(node))
                keep(capture, node->path);
            tpi_shortlist_offer(list, node->path, tpi_node_ticks(node, 0));
        }
    }
    if (locked)
        tpi_lock_drop(&tpi_tree_lock);
}

bool tpi_timers_choose(tpi_capture *capture) {
    return tpi_capture_choose(capture, offer_timers);
}
