/* Making sets and views, their options, and what a set keeps from run to run. */
#include "base/fork.h"
#include "core/params/keyset.h"
#include "tinyprof/private.h"

#include <stdlib.h>
#include <string.h>

static tpi_keyset global = {.top = {&global, "", "", TPI_AMREX_ONLY},
                            .lock = TPI_LOCK_INIT(TPI_LOCK_PARAMS),
                            .is_global = true};

tp_params *tp_params_global(void) {
    return &global.top;
}

void tpi_params_hold_at_fork(void) {
    tpi_hold_at_fork(TPI_LOCK_PARAMS, &global.lock, NULL, NULL);
}

tp_params *tp_params_create(void) {
    tpi_keyset *table = tpi_calloc(1, sizeof *table);
    if (!table) {
        tpi_no_memory();
        return NULL;
    }
    table->top = (tp_params){table, "", "", TPI_AMREX_ONLY};
    table->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_PARAMS);
    return &table->top;
}

void tp_params_destroy(tp_params *params) {
    if (!params || params != &params->table->top || params->table == &global)
        return;
    tpi_keyset *table = params->table;
    tpi_text *texts[] = {&table->met,     &table->said,  &table->held,
                         &table->key,     &table->name,  &table->expression,
                         &table->results, &table->stack, &table->respelt};
    for (size_t i = 0; i < TPI_COUNT(texts); i++)
        tpi_text_release(texts[i]);
    tpi_index_release(&table->views);
    free(table->buckets);
    tpi_pool_release(&table->pool);
    free(table);
}

/* `outer` and `prefix`, ending in a dot unless both are empty; NULL if memory ran out. */
static const char *dotted(tpi_keyset *table, const char *outer, const char *prefix) {
    tpi_text *text = tpi_emptied(&table->key);
    tpi_put(text, outer);
    tpi_put(text, prefix);
    if (text->length && text->data[text->length - 1] != '.')
        tpi_put(text, ".");
    return text->failed ? NULL : tpi_text_string(text);
}

static tp_params *view_of(tpi_keyset *table, const char *prefix) {
    size_t found = tpi_index_find(&table->views, 0, prefix);
    if (found != TPI_NONE)
        return (tp_params *)found;
    tp_params *view = TPI_NEW(&table->pool, tp_params, 1);
    if (!view)
        return NULL;
    *view = (tp_params){table, tpi_pool_string(&table->pool, prefix), "", TPI_AMREX_ONLY};
    if (!view->prefix || tpi_index_add(&table->views, 0, view->prefix, (size_t)view) == TPI_NONE)
        return NULL;
    return view;
}

tp_params *tp_params_view(tp_params *params, const char *prefix) {
    if (!tpi_keyset_enter(params, prefix))
        return NULL;
    tp_params *view = params;
    if (prefix[0]) {
        const char *full = dotted(params->table, params->prefix, prefix);
        view = full ? view_of(params->table, full) : NULL;
    }
    tpi_keyset_leave(params, view ? TP_OK : tpi_no_memory());
    return view;
}

tp_params *tpi_params_dialect(tp_params *params, tpi_dialect dialect) {
    tpi_keyset *table = params->table;
    tp_params *view = &table->dialects[dialect];
    tpi_lock_take(&table->lock);
    if (!view->table)
        *view = (tp_params){table, "", "", dialect};
    tpi_lock_drop(&table->lock);
    return view;
}

tp_params *tp_private_fortran_params(void) {
    return tpi_params_dialect(&global.top, TPI_WITH_FORTRAN);
}

tp_status tp_params_set_parser_prefix(tp_params *params, const char *prefix) {
    if (!tpi_keyset_enter(params, prefix))
        return TP_BAD_CALL;
    const char *full = dotted(params->table, "", prefix);
    if (full && strcmp(full, params->parser_prefix) == 0)
        return tpi_keyset_leave(params, TP_OK);
    if (!full || !(full = tpi_pool_string(&params->table->pool, full)))
        return tpi_keyset_leave(params, tpi_no_memory());
    params->parser_prefix = full;
    params->table->generation++;
    return tpi_keyset_leave(params, TP_OK);
}

static tp_status set_name(tpi_keyset *table, tpi_name_list **list, const char *name, long value) {
    if (!name)
        return tpi_no_memory();
    tpi_name_list *item = *list;
    while (item && strcmp(item->name, name) != 0)
        item = item->next;
    if (!item) {
        item = TPI_NEW(&table->pool, tpi_name_list, 1);
        if (!item || !(item->name = tpi_pool_string(&table->pool, name)))
            return tpi_no_memory();
        item->next = *list;
        *list = item;
    }
    item->value = value;
    return TP_OK;
}

tp_status tp_params_define(tp_params *params, const char *name, long value) {
    if (!tpi_keyset_enter(params, name))
        return TP_BAD_CALL;
    return tpi_keyset_leave(params, set_name(params->table, &params->table->defines, name, value));
}

tp_status tp_params_excuse(tp_params *params, const char *prefix) {
    if (!tpi_keyset_enter(params, prefix))
        return TP_BAD_CALL;
    tpi_keyset *table = params->table;
    const char *full = dotted(table, params->prefix, prefix);
    return tpi_keyset_leave(params, set_name(table, &table->excuses, full, 0));
}

void tpi_params_set_reader(tp_params *params, tpi_params_reader read, void *user) {
    tpi_lock_take(&params->table->lock);
    params->table->read = read;
    params->table->reader_user = user;
    tpi_lock_drop(&params->table->lock);
}

void tpi_params_watch(tp_params *params, const char *prefix, void (*changed)(const char *key)) {
    tpi_lock_take(&params->table->lock);
    params->table->watched = prefix;
    if (prefix)
        params->table->watcher = changed;
    tpi_lock_drop(&params->table->lock);
}

bool tpi_params_told_of_arguments(tp_params *params) {
    tpi_lock_take(&params->table->lock);
    bool told = params->table->told_of_arguments;
    tpi_lock_drop(&params->table->lock);
    return told;
}

void tpi_params_end_run(tp_params *params) {
    tpi_lock_take(&params->table->lock);
    params->table->run++;
    params->table->ended = true;
    params->table->watched = NULL;
    tpi_lock_drop(&params->table->lock);
}

/* Forgets what was defined before the run ended, and what was read. */
static void forget_run(tpi_keyset *table) {
    for (tpi_key *entry = table->first; entry; entry = entry->next) {
        entry->asked = entry->told = false;
        if (entry->last && entry->last->run != table->run)
            tpi_key_erase(table, entry);
        for (tpi_definition *kept = entry->last; kept;) {
            tpi_definition *older = (tpi_definition *)kept->shown.overridden;
            if (older && older->run != table->run)
                kept->shown.overridden = NULL;
            kept = (tpi_definition *)kept->shown.overridden;
        }
    }
    table->warnings = table->namelist_count = 0;
    TPI_STORE(table->unread_arguments, NULL);
    table->told_of_arguments = false;
    tpi_emptied(&table->held);
    tpi_emptied(&table->met);
    tpi_emptied(&table->said);
    table->ended = false;
}

void tpi_params_forget_ended_run(tp_params *params) {
    tpi_lock_take(&params->table->lock);
    if (params->table->ended)
        forget_run(params->table);
    tpi_lock_drop(&params->table->lock);
}
