#include "core/params/keyset.h"

#include "base/hash.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 256 };

tp_status tpi_no_memory(void) {
    return TPI_FAIL(TP_NO_MEMORY, "out of memory for parameters");
}

static void tell_watcher(tpi_keyset *table) {
    void (*watcher)(const char *key) = table->watcher;
    table->changed = false;
    for (tpi_key *entry = table->first; entry; entry = entry->next) {
        if (!entry->changed)
            continue;
        entry->changed = false;
        tpi_lock_drop(&table->lock);
        watcher(entry->key);
        tpi_lock_take(&table->lock);
    }
}

tp_status tpi_keyset_leave(tp_params *params, tp_status status) {
    if (params->table->changed)
        tell_watcher(params->table);
    tpi_lock_drop(&params->table->lock);
    return status;
}

const char *tpi_full_key(const tp_params *params, const char *key) {
    if (!params->prefix[0])
        return key;
    tpi_text *full = tpi_emptied(&params->table->key);
    tpi_put(full, params->prefix);
    tpi_put(full, key);
    return full->failed ? NULL : full->data;
}

static uint32_t hash_of(const char *key) {
    return (uint32_t)tpi_hash_text(key, strlen(key));
}

static tpi_key *find(const tpi_keyset *table, const char *key, uint32_t hash) {
    tpi_key *entry = table->buckets ? table->buckets[hash & (table->bucket_count - 1)] : NULL;
    while (entry && (entry->hash != hash || strcmp(entry->key, key) != 0))
        entry = entry->collision;
    return entry;
}

tpi_key *tpi_key_find(const tpi_keyset *table, const char *key) {
    return key ? find(table, key, hash_of(key)) : NULL;
}

static void file_entry(tpi_keyset *table, tpi_key *entry) {
    tpi_key **bucket = &table->buckets[entry->hash & (table->bucket_count - 1)];
    entry->collision = *bucket;
    *bucket = entry;
}

static bool add_buckets(tpi_keyset *table) {
    size_t count = table->buckets ? 4 * table->bucket_count : FIRST_BUCKETS;
    tpi_key **buckets = tpi_calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    tpi_lock_depth_add(-1); /* the program's free may be an arena's, and interrupts nothing */
    free(table->buckets);
    tpi_lock_depth_add(1);
    table->buckets = buckets;
    table->bucket_count = count;
    for (tpi_key *entry = table->first; entry; entry = entry->next)
        file_entry(table, entry);
    return true;
}

tpi_key *tpi_key_get(tpi_keyset *table, const char *key) {
    if (!key)
        return NULL;
    uint32_t hash = hash_of(key);
    tpi_key *entry = find(table, key, hash);
    if (entry || (table->entry_count >= table->bucket_count / 2 && !add_buckets(table)))
        return entry;
    entry = TPI_NEW(&table->pool, tpi_key, 1);
    if (!entry || !(entry->key = tpi_pool_string(&table->pool, key)))
        return NULL;
    entry->hash = hash;
    file_entry(table, entry);
    table->entry_count++;
    tpi_key **link = table->tail ? &table->tail->next : &table->first;
    TPI_PUBLISH(*link, entry);
    table->tail = entry;
    return entry;
}

bool tpi_key_is_excused(const tpi_keyset *table, const char *key) {
    for (const tpi_name_list *excuse = table->excuses; excuse; excuse = excuse->next) {
        size_t length = strlen(excuse->name); /* it is empty, or ends in a dot */
        if (!length || (strncmp(key, excuse->name, length - 1) == 0 &&
                        (key[length - 1] == '.' || !key[length - 1])))
            return true;
    }
    return false;
}

tpi_key *tpi_key_defined(const tp_params *params, const char *key) {
    tpi_key *entry = tpi_key_find(params->table, tpi_full_key(params, key));
    return entry && entry->last ? entry : NULL;
}

tpi_key *tpi_key_seek(const tp_params *params, const char *key) {
    tpi_key *entry = tpi_key_get(params->table, tpi_full_key(params, key));
    if (entry) {
        entry->asked = true;
        entry->used |= entry->last != NULL;
    }
    return entry;
}

tpi_definition *tpi_definition_new(tpi_keyset *table, tpi_place place, size_t count) {
    if (count > SIZE_MAX / 2 / sizeof(char *))
        return NULL;
    tpi_definition *made = tpi_pool_alloc(&table->pool, sizeof *made + count * sizeof(char *));
    if (!made)
        return NULL;
    made->shown = (tp_definition){.source = place.source->name,
                                  .line = place.source->numbered ? place.line : 0,
                                  .values = made->values,
                                  .count = count};
    made->place = place;
    made->run = table->run;
    return made;
}

static void note_change(tpi_keyset *table, tpi_key *entry) {
    table->generation += entry->named;
    if (table->watched && strncmp(entry->key, table->watched, strlen(table->watched)) == 0)
        entry->changed = table->changed = true;
}

void tpi_key_define(tpi_keyset *table, tpi_key *entry, tpi_definition *definition) {
    definition->shown.overridden = entry->last ? &entry->last->shown : NULL;
    TPI_PUBLISH(entry->last, definition);
    note_change(table, entry);
}

void tpi_key_erase(tpi_keyset *table, tpi_key *entry) {
    TPI_PUBLISH(entry->last, NULL);
    entry->used = false;
    note_change(table, entry);
}
