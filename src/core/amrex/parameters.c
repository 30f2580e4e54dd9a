#include "core/amrex/parameters.h"

#include "base/error.h"
#include "core/params/params.h"
#include "core/settings/names.h"

#include <string.h>
#include <sys/stat.h>

typedef struct key_entry {
    const char *key;
    bool is_used;
} key_entry;

/* A copy of the keys of AMReX's table, or of ours. */
typedef struct key_list {
    key_entry *entries;
    size_t count;
    tpi_index index;
    tpi_pool pool;
} key_list;

static key_list *growing; /* the visitors have no argument for it */

static void add_key(const char *key, bool is_used) {
    const char *copy = tpi_pool_string(&growing->pool, key);
    size_t row = growing->count;
    if (copy)
        TPI_APPEND(&growing->pool, growing->entries, growing->count, (key_entry){copy, is_used});
    if (growing->count > row)
        tpi_index_add(&growing->index, 0, copy, row);
}

static void add_our_key(void *user, const char *key, const char *const *values, size_t count,
                        const char *origin, bool is_used) {
    (void)user, (void)values, (void)count, (void)origin;
    add_key(key, is_used);
}

static void add_their_key(const char *key, const char *const *values, size_t count, bool is_used) {
    (void)values, (void)count;
    add_key(key, is_used);
}

/* AMReX's, or without a host ours. */
static void list_keys(key_list *list, const tp_private_amrex_host *host) {
    *list = (key_list){0};
    growing = list;
    if (host)
        host->each_parameter(add_their_key);
    else
        tpi_params_visit(tp_params_global(), false, add_our_key, NULL);
    growing = NULL;
}

static const key_entry *find_key(const key_list *list, const char *key) {
    size_t row = tpi_index_find(&list->index, 0, key);
    return row == TPI_NONE ? NULL : &list->entries[row];
}

static void release_keys(key_list *list) {
    tpi_index_release(&list->index);
    tpi_pool_release(&list->pool);
}

/* NULL unless the variable has the last word on this key. */
static const tp_definition *override_of(const char *key) {
    const tp_definition *ours = tp_params_definition(tp_params_global(), key);
    return ours && strcmp(ours->source, TPI_PARAMS_VARIABLE) == 0 ? ours : NULL;
}

static bool has_values(const char *key, const char *const *values, size_t count) {
    const tp_definition *ours = tp_params_definition(tp_params_global(), key);
    bool same = ours && ours->count == count;
    for (size_t i = 0; same && i < count; i++)
        same = strcmp(ours->values[i], values[i]) == 0;
    return same;
}

static void copy_parameter(const char *key, const char *const *values, size_t count, bool is_used) {
    (void)is_used;
    if (!has_values(key, values, count) && !(tpi_has_our_prefix(key) && override_of(key)))
        tp_params_set_string_array(tp_params_global(), key, values, count);
}

void tpi_amrex_copy_parameters(const tp_private_amrex_host *host) {
    host->each_parameter(copy_parameter);
}

/* One rank is enough for messages, and a pipe cannot be read twice. */
static void load_sources(const tp_private_amrex_host *host) {
    tp_params *params = tp_params_global();
    char no_file[] = "", *file = host->argc > 1 ? host->argv[1] : NULL;
    struct stat kind;
    if (file && stat(file, &kind) == 0 && !(S_ISREG(kind.st_mode) && host->is_io_rank))
        host->argv[1] = no_file;
    if (host->dimensions)
        tp_params_define(params, "AMREX_SPACEDIM", host->dimensions);
    tp_params_set_parser_prefix(params, host->parser_prefix);
    tp_params_load_args(params, host->argc, host->argv);
    if (file)
        host->argv[1] = file;
}

void tpi_amrex_load_parameters(const tp_private_amrex_host *host) {
    key_list earlier, ours, theirs;
    list_keys(&earlier, NULL);
    load_sources(host);
    list_keys(&ours, NULL);
    list_keys(&theirs, host);
    for (size_t i = 0; i < ours.count; i++) {
        const char *key = ours.entries[i].key;
        if (!find_key(&theirs, key) && !find_key(&earlier, key) && !override_of(key))
            tp_params_unset(tp_params_global(), key);
    }
    release_keys(&earlier);
    release_keys(&ours);
    release_keys(&theirs);
}

/* An override that AMReX already agrees with counts as taken. */
static void add_unless_agreed(const char *key, const char *const *values, size_t count,
                              bool is_used) {
    add_key(key, is_used && !has_values(key, values, count));
}

/* AMReX counts a key that is added as used. So it gets none that its inputs lack: a misspelt one
 * would pass in silence. */
void tpi_amrex_pass_overrides(const tp_private_amrex_host *host) {
    key_list ours, theirs = {0};
    list_keys(&ours, NULL);
    growing = &theirs;
    host->each_parameter(add_unless_agreed);
    growing = NULL;
    for (size_t i = 0; i < ours.count; i++) {
        const char *key = ours.entries[i].key;
        const tp_definition *override = tpi_has_our_prefix(key) ? NULL : override_of(key);
        const key_entry *known = find_key(&theirs, key);
        if (override && known && !known->is_used)
            host->set_parameter(key, override->values, override->count);
        else if (override && host->is_io_rank && (known || !ours.entries[i].is_used))
            tpi_warn(TPI_PARAMS_VARIABLE
                     ": %s does not reach AMReX, because %s; give it on the program's "
                     "command line",
                     key,
                     known ? "amrex::Initialize has already read or set it"
                           : "the program's inputs do not define it");
    }
    release_keys(&ours);
    release_keys(&theirs);
}

/* The keys that nothing has read, and that the program has not excused. */
static void list_unused(key_list *list) {
    *list = (key_list){0};
    size_t capacity = tp_params_unused(tp_params_global(), NULL, 0);
    const char **keys = TPI_NEW(&list->pool, const char *, capacity);
    size_t count = keys ? tp_params_unused(tp_params_global(), keys, capacity) : 0;
    growing = list;
    for (size_t i = 0; i < TPI_MIN(count, capacity); i++)
        add_key(keys[i], false);
    growing = NULL;
}

/* All keys with our prefix are excused, but only the settings among them are read. */
void tpi_amrex_mark_used(const tp_private_amrex_host *host) {
    key_list ours, unused;
    list_keys(&ours, NULL);
    list_unused(&unused);
    for (size_t i = 0; i < ours.count; i++) {
        const char *key = ours.entries[i].key;
        if (ours.entries[i].is_used || (!tpi_has_our_prefix(key) && !find_key(&unused, key)))
            host->use_parameter(key);
    }
    release_keys(&ours);
    release_keys(&unused);
}

size_t tpi_amrex_settle_parameters(const tp_private_amrex_host *host) {
    key_list unused, theirs;
    size_t lost = 0;
    tpi_amrex_copy_parameters(host);
    tpi_amrex_mark_used(host);
    list_unused(&unused);
    list_keys(&theirs, host);
    for (size_t i = 0; i < unused.count; i++) {
        const char *key = unused.entries[i].key;
        if (override_of(key) && !find_key(&theirs, key))
            lost += tp_params_unset(tp_params_global(), key) == TP_OK;
        else
            tp_params_excuse(tp_params_global(), key);
    }
    release_keys(&unused);
    release_keys(&theirs);
    return lost;
}
