#include "core/timer/name.h"

#include "base/memory.h"

/* Bounds the memory of a program whose every name is new and long. */
enum { MAX_TOTAL_BYTES = 64 << 20, FIRST_SLOTS = 1024 };

static tpi_name *first_slots[FIRST_SLOTS];
static const tpi_name_table first_table = {FIRST_SLOTS - 1, first_slots};
const tpi_name_table *tpi_names = &first_table;

tpi_lock tpi_tree_lock = TPI_LOCK_INIT(TPI_LOCK_TIMER_TREE);
static tpi_pool pool;
static uint32_t count;
static size_t total_bytes;

static void place(const tpi_name_table *table, tpi_name *name) {
    size_t at = name->hash;
    while (table->slots[at & table->mask])
        at++;
    TPI_PUBLISH(table->slots[at & table->mask], name);
}

static bool grow(void) {
    size_t slots = 2 * (tpi_names->mask + 1);
    tpi_name_table *larger = TPI_NEW(&pool, tpi_name_table, 1);
    if (!larger || !(larger->slots = TPI_NEW(&pool, tpi_name *, slots)))
        return false;
    larger->mask = slots - 1;
    for (size_t i = 0; i <= tpi_names->mask; i++)
        if (tpi_names->slots[i])
            place(larger, tpi_names->slots[i]);
    TPI_PUBLISH(tpi_names, larger);
    return true;
}

static tpi_name *add(const char *text, size_t length) {
    /* A sparse table keeps probes, and so mispredicted branches, rare. */
    if (4 * (size_t)count > tpi_names->mask && !grow())
        return NULL;
    tpi_name *name = tpi_pool_alloc(&pool, sizeof *name + length + 1);
    if (!name)
        return NULL;
    name->id = ++count;
    name->length = (uint32_t)length;
    name->hash = (uint32_t)tpi_hash_text(text, length);
    memcpy(name->text, text, length);
    total_bytes += length;
    place(tpi_names, name);
    return name;
}

tpi_name *tpi_name_intern(const char *text) {
    if (!text || !*text)
        text = "(unnamed)";
    size_t length = strnlen(text, TPI_MAX_NAME_BYTES + 1);
    if (length > TPI_MAX_NAME_BYTES) {
        length = TPI_MAX_NAME_BYTES;
        tpi_warn_of_limit(TPI_LIMIT_NAME, text);
    }
    tpi_name *name = tpi_name_find(text, length);
    if (name)
        return name;
    tpi_hush hush;
    tpi_tree_enter(&hush);
    name = tpi_name_find(text, length);
    if (!name && count <= TPI_MAX_TIMERS && total_bytes < MAX_TOTAL_BYTES)
        name = add(text, length);
    tpi_tree_leave(&hush);
    return name;
}
