/* Timer names, each kept once for the life of the process. Finding one takes no lock. */
#ifndef TPI_TIMER_NAME_H
#define TPI_TIMER_NAME_H

#include "base/compiler.h"
#include "base/hash.h"
#include "base/hush.h"
#include "base/lock.h"
#include "core/timer/limit.h"

#include <stdbool.h>

/* Guards names, paths and the list of threads. The hot paths never take it. */
extern TPI_HIDDEN tpi_lock tpi_tree_lock;

/* Its holder takes no signal, since the handler might begin a timer. */
static inline void tpi_tree_enter(tpi_hush *hush) {
    tpi_hush_begin(hush);
    tpi_lock_take(&tpi_tree_lock);
}

static inline void tpi_tree_leave(const tpi_hush *hush) {
    tpi_lock_drop(&tpi_tree_lock);
    tpi_hush_end(hush);
}

typedef struct tpi_name {
    uint32_t id; /* from 1 */
    uint32_t length;
    uint32_t hash;
    uint32_t warned_in_run;
    char text[];
} tpi_name;

typedef struct tpi_name_table {
    size_t mask;
    tpi_name **slots;
} tpi_name_table;

/* Replaced by a larger one as it fills. Old ones stay readable. */
extern TPI_HIDDEN const tpi_name_table *tpi_names;

TPI_INLINE bool tpi_name_is(const tpi_name *name, const char *text, size_t length) {
    if (name->length != length)
        return false;
    /* Two overlapping words cover most names, and save a call. */
    if (length >= 8 && length <= 16)
        return tpi_load_bytes(name->text, 8) == tpi_load_bytes(text, 8) &&
               tpi_load_bytes(name->text + length - 8, 8) == tpi_load_bytes(text + length - 8, 8);
    return memcmp(name->text, text, length) == 0;
}

TPI_INLINE tpi_name *tpi_name_find(const char *text, size_t length) {
    const tpi_name_table *table = TPI_ACQUIRE(tpi_names);
    uint32_t hash = (uint32_t)tpi_hash_text(text, length);
    for (size_t at = hash;; at++) {
        tpi_name *name = TPI_ACQUIRE(table->slots[at & table->mask]);
        if (!name || (name->hash == hash && tpi_name_is(name, text, length)))
            return name;
    }
}

/* Finds or adds what a program passed as a name: NULL, empty and overlong ones too.
 * NULL: past the limit, or out of memory. */
tpi_name *tpi_name_intern(const char *text);

#endif
