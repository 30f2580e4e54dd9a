/* A set's keys and their definitions. No part is ever freed, and only `enter` takes the set's lock.
 */
#ifndef TPI_PARAMS_KEYSET_H
#define TPI_PARAMS_KEYSET_H

#include "base/error.h"
#include "base/index.h"
#include "base/lock.h"
#include "base/memory.h"
#include "core/params/params.h"

#include <stdint.h>

typedef struct tpi_key_source {
    const char *name;
    bool numbered;    /* its lines mean something to the user */
    const char *text; /* kept only for a listener */
} tpi_key_source;

/* Of recorded defaults. */
extern const tpi_key_source tpi_default_source;

typedef struct tpi_place {
    const tpi_key_source *source;
    uint32_t line;   /* from 1 */
    uint32_t column; /* in bytes, from 0 */
} tpi_place;

/* A definition that was written as [a, b]. */
typedef struct tpi_array {
    const char *text;
    bool nested;
    bool quoted[]; /* for each element */
} tpi_array;

typedef struct tpi_definition {
    tp_definition shown; /* first, so that the two pointers convert */
    tpi_place place;     /* of the first value */
    const tpi_array *array;
    uint32_t run;
    bool split;     /* (1+2)*3: one expression, which the grammar cut after the bracket */
    uint8_t warned; /* a set of tpi_oddity */
    const char *values[];
} tpi_definition;

/* A key that was defined or looked for. */
typedef struct tpi_key {
    const char *key;
    tpi_definition *last; /* NULL while it is not defined */
    struct tpi_key *next;
    struct tpi_key *collision; /* the next in its bucket */
    struct tpi_memo *memos;
    uint32_t hash;
    bool used;
    bool asked;                 /* by the program, whether or not it was there */
    bool named;                 /* by an expression, likewise */
    bool told : 1, changed : 1; /* a warning has named it; the watcher is yet to hear of it */
} tpi_key;

typedef struct tpi_name_list {
    struct tpi_name_list *next;
    const char *name;
    long value;
} tpi_name_list;

/* A namelist that was skipped. */
typedef struct tpi_namelist {
    const char *name;
    tpi_place place;
} tpi_namelist;
enum { TPI_KEPT_NAMELISTS = 16 };

struct tp_params {
    struct tpi_keyset *table;
    const char *prefix;        /* "" or "amr." */
    const char *parser_prefix; /* likewise */
    tpi_dialect dialect;
};

typedef struct tpi_keyset {
    tp_params top, dialects[TPI_WITH_FORTRAN + 1];
    tpi_lock lock;
    tpi_pool pool;
    tpi_index views;
    /* A hash table of their own: a tpi_index would double the memory that a large load touches. */
    tpi_key **buckets;
    size_t bucket_count, entry_count;
    tpi_key *first, *tail; /* only appended to, so that a signal handler can walk it */
    tpi_name_list *defines, *excuses;
    tpi_namelist namelists[TPI_KEPT_NAMELISTS];
    size_t namelist_count;
    uint64_t generation; /* changes whenever a memo may be stale */
    uint32_t run;
    bool ended;
    bool is_global; /* which a run may load twice */

    tpi_params_reader read;
    void *reader_user;
    tpi_params_listener listen;
    void *listener_user;
    bool quiet;
    size_t warnings;
    tpi_text met, said;           /* the hashes of messages */
    tpi_text held;                /* terminated messages */
    const char *unread_arguments; /* a warning that waits for the program to ask for a key */
    bool told_of_arguments;
    const char *watched; /* a prefix, or NULL */
    void (*watcher)(const char *key);
    bool changed; /* some key is */

    /* Scratch space, kept from call to call. */
    tpi_text key, name, expression, results, stack, respelt;
} tpi_keyset;

static inline tpi_text *tpi_emptied(tpi_text *text) {
    tpi_text_cut(text, 0);
    text->failed = false;
    return text;
}

/* Sets tp_last_error. */
tp_status tpi_no_memory(void);

/* Takes the set's lock, unless an argument is missing: then it sets tp_last_error. */
static inline bool tpi_keyset_enter(tp_params *params, bool has_arguments) {
    if (!params || !has_arguments) {
        tpi_set_error("a tp_params call was given %s", params ? "a NULL argument" : "a NULL set");
        return false;
    }
    tpi_lock_take(&params->table->lock);
    return true;
}

/* Drops the lock, tells the watcher of any change, and gives `status`. */
tp_status tpi_keyset_leave(tp_params *params, tp_status status);

/* The view's prefix and `key`, until the next call; NULL if memory ran out. */
const char *tpi_full_key(const tp_params *params, const char *key);

/* These take full keys. */
tpi_key *tpi_key_find(const tpi_keyset *table, const char *key);
/* Finds or adds; NULL if memory ran out, or if `key` is NULL. */
tpi_key *tpi_key_get(tpi_keyset *table, const char *key);

bool tpi_key_is_excused(const tpi_keyset *table, const char *key);

/* The entry of a view's key if it is defined, else NULL. It does not count as asked for. */
tpi_key *tpi_key_defined(const tp_params *params, const char *key);
/* The entry of a view's key, which now counts as asked for; NULL if memory ran out. */
tpi_key *tpi_key_seek(const tp_params *params, const char *key);
/* tpi_keyset_enter and tpi_key_seek, for a key that must be defined. If it gives NULL, `*status`
 * and tp_last_error say why, and the lock is not held. */
static inline tpi_key *tpi_key_enter(tp_params *params, const char *key, bool has_arguments,
                                     tp_status *status) {
    *status = TP_BAD_CALL;
    if (!tpi_keyset_enter(params, key && has_arguments))
        return NULL;
    tpi_key *entry = tpi_key_seek(params, key);
    *status = TP_OK;
    if (!entry)
        *status = tpi_no_memory();
    else if (!entry->last)
        *status = TPI_FAIL(TP_NOT_FOUND, "%s is not set", entry->key);
    if (*status == TP_OK)
        return entry;
    tpi_lock_drop(&params->table->lock);
    return NULL;
}

/* With room for `count` values, which the caller fills; NULL if memory ran out. */
tpi_definition *tpi_definition_new(tpi_keyset *table, tpi_place place, size_t count);
void tpi_key_define(tpi_keyset *table, tpi_key *entry, tpi_definition *definition);
void tpi_key_erase(tpi_keyset *table, tpi_key *entry);

#endif
