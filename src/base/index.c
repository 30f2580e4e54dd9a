#include "base/index.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/progress.h"

typedef struct tpi_index_entry {
    const char *name; /* NULL in a free entry */
    uint64_t hash;
    size_t scope;
    size_t value;
} entry;

static entry key_of(size_t scope, const char *name) {
    return (entry){name, tpi_hash_text(name, strlen(name)) ^ tpi_hash_word(scope), scope, 0};
}

static entry *probe(const tpi_index *index, const entry *key) {
    tpi_progress();
    for (size_t at = (size_t)key->hash;; at++) {
        entry *e = &index->entries[at & (index->capacity - 1)];
        if (!e->name ||
            (e->hash == key->hash && e->scope == key->scope && strcmp(e->name, key->name) == 0))
            return e;
    }
}

static bool grow(tpi_index *index) {
    tpi_index larger = {NULL, index->capacity ? 2 * index->capacity : 128, index->count};
    larger.entries = tpi_pages_map(larger.capacity * sizeof(entry));
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->entries[i].name)
            *probe(&larger, &index->entries[i]) = index->entries[i];
    tpi_index_release(index);
    *index = larger;
    return true;
}

size_t tpi_index_find(const tpi_index *index, size_t scope, const char *name) {
    if (!index->count)
        return TPI_NONE;
    entry key = key_of(scope, name);
    const entry *found = probe(index, &key);
    return found->name ? found->value : TPI_NONE;
}

size_t tpi_index_add(tpi_index *index, size_t scope, const char *name, size_t value) {
    if (4 * index->count >= 3 * index->capacity && !grow(index))
        return TPI_NONE;
    entry key = key_of(scope, name);
    entry *found = probe(index, &key);
    if (!found->name) {
        *found = key;
        found->value = value;
        index->count++;
    }
    return found->value;
}

void tpi_index_release(tpi_index *index) {
    tpi_pages_unmap(index->entries, index->capacity * sizeof(entry));
    *index = (tpi_index){0};
}
