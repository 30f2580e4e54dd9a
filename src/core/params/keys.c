/* Listing keys, and finding those that nothing read. */
#include "base/error.h"
#include "base/escape.h"
#include "base/suggest.h"
#include "core/params/message.h"

#include <limits.h>
#include <string.h>

/* The search for near keys compares every pair, so it stops after this many. */
enum { SHORT_LIST = 10, MOST_COMPARISONS = 2000000 };

static bool is_unused(const tpi_keyset *table, const tpi_key *entry) {
    return entry->last && !entry->used && !tpi_key_is_excused(table, entry->key);
}

static size_t list(tp_params *params, bool only_unused, const char **out, size_t capacity) {
    if (!tpi_keyset_enter(params, true))
        return 0;
    size_t count = 0, prefix = strlen(params->prefix);
    for (const tpi_key *entry = params->table->first; entry; entry = entry->next) {
        if (!entry->last || strncmp(entry->key, params->prefix, prefix) != 0 ||
            (only_unused && !is_unused(params->table, entry)))
            continue;
        if (out && count < capacity)
            out[count] = entry->key + prefix;
        count++;
    }
    tpi_keyset_leave(params, TP_OK);
    return count;
}

size_t tp_params_keys(tp_params *params, const char **out, size_t capacity) {
    return list(params, false, out, capacity);
}

size_t tp_params_unused(tp_params *params, const char **out, size_t capacity) {
    return list(params, true, out, capacity);
}

const tp_definition *tp_params_definition(tp_params *params, const char *key) {
    if (!tpi_keyset_enter(params, key))
        return NULL;
    const tpi_key *entry = tpi_key_defined(params, key);
    const tp_definition *definition = entry ? &entry->last->shown : NULL;
    tpi_keyset_leave(params, TP_OK);
    return definition;
}

bool tpi_definition_is_split(const tp_definition *definition) {
    return ((const tpi_definition *)definition)->split;
}

const char *tpi_definition_array(const tp_definition *definition) {
    const tpi_array *array = ((const tpi_definition *)definition)->array;
    return array ? array->text : NULL;
}

void tpi_params_mark_used(tp_params *params, const char *key) {
    tpi_lock_take(&params->table->lock);
    tpi_key *entry = tpi_key_defined(params, key);
    if (entry)
        entry->used = true;
    tpi_lock_drop(&params->table->lock);
}

void tpi_params_mark_told(tp_params *params, const char *key) {
    tpi_lock_take(&params->table->lock);
    tpi_key *entry = tpi_key_defined(params, key);
    if (entry)
        entry->told = true;
    tpi_lock_drop(&params->table->lock);
}

/* Entries and definitions are published whole, so the walk is sound even without the lock. */
void tpi_params_visit(tp_params *params, bool urgent, tpi_params_visitor visit, void *user) {
    tpi_keyset *table = params->table;
    bool locked = tpi_lock_take_unless_stuck(&table->lock, urgent);
    for (tpi_key *entry = TPI_ACQUIRE(table->first); entry; entry = TPI_ACQUIRE(entry->next)) {
        const tpi_definition *definition = TPI_ACQUIRE(entry->last);
        if (!definition)
            continue;
        char origin[PATH_MAX + 16];
        tpi_text text = tpi_text_in(origin, sizeof origin);
        tpi_put_origin(&text, definition->place);
        visit(user, entry->key, definition->values, definition->shown.count, origin, entry->used);
    }
    if (locked)
        tpi_lock_drop(&table->lock);
}

static const char *last_part(const char *key) {
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

/* Whether one key is the other with its prefix cut short or left out: geom.lo and geometry.lo. */
static bool has_cut_prefix(const char *a, const char *b) {
    const char *last_a = last_part(a), *last_b = last_part(b);
    size_t shorter = (size_t)TPI_MIN(last_a - a, last_b - b); /* with its dot */
    return strcmp(last_a, last_b) == 0 && (!shorter || strncmp(a, b, shorter - 1) == 0);
}

/* Of `keys`, the nearest in spelling, or else one that differs by a cut prefix. */
static const char *nearest_in(const char *key, const tpi_text *keys) {
    const char *const *known = (const char *const *)(const void *)keys->data;
    size_t count = keys->length / sizeof key;
    tpi_suggestion nearest = {.typed = key};
    for (size_t i = 0; i < count; i++)
        tpi_suggest_offer(&nearest, known[i]);
    for (size_t i = 0; i < count && !nearest.best; i++)
        if (has_cut_prefix(key, known[i]))
            return known[i];
    return nearest.best;
}

static void add_key(tpi_text *keys, const tpi_key *entry) {
    tpi_put_bytes(keys, (const char *)&entry->key, sizeof entry->key);
}

tp_status tp_params_require(tp_params *params, const char *key) {
    tp_status status = TP_OK;
    if (tpi_key_enter(params, key, true, &status))
        return tpi_keyset_leave(params, TP_OK);
    if (status != TP_NOT_FOUND)
        return status;
    tpi_keyset *table = params->table;
    tpi_lock_take(&table->lock);
    tpi_text *unread = tpi_emptied(&table->results);
    for (const tpi_key *entry = table->first; entry; entry = entry->next)
        if (entry->last && !entry->used)
            add_key(unread, entry);
    const char *full = tpi_full_key(params, key);
    const tpi_key *near = full ? tpi_key_find(table, nearest_in(full, unread)) : NULL;
    char hint[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(hint, sizeof hint);
    if (near) {
        tpi_printf(&text, "; is %s (", near->key);
        tpi_put_origin(&text, near->last->place);
        tpi_put(&text, ") meant to be it?");
    }
    return tpi_keyset_leave(params, TPI_FAIL(TP_NOT_FOUND, "%s%s is required, but not set%s",
                                             params->prefix, key, hint));
}

typedef struct survey {
    tpi_text missing, found; /* the keys that the program asked for */
    size_t unused, shown, most, comparisons;
    bool has_own_key, only_ours;
} survey;

static void put_unused(tpi_text *out, const tpi_key *entry, const char *near) {
    char line[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_message_at(line, entry->last->place);
    tpi_put_definition(&text, entry);
    tpi_put(&text, " was never read");
    if (near)
        tpi_printf(&text, "; did you mean %s?", near);
    tpi_put_printable(out, line);
    tpi_put(out, "\n");
}

/* How likely a key is to be a mistake: it is near one that was asked for in vain, near one that was
 * found, or near none. */
typedef enum suspicion { LIKELY, POSSIBLE, UNEXPLAINED } suspicion;

/* Whether it can hardly be for a parser of the program's own. None reads our variable, and a word
 * such as profile_file=p.json is one of our keys that has lost its prefix. */
static bool is_for_us(const tpi_key *entry, suspicion level) {
    const char *source = entry->last->shown.source;
    return strcmp(source, TPI_PARAMS_VARIABLE) == 0 ||
           (level == LIKELY && strcmp(source, TPI_COMMAND_LINE) == 0 && strchr(entry->key, '_'));
}

static void put_suspects(const tpi_keyset *table, survey *s, suspicion wanted, tpi_text *out) {
    s->comparisons = 0;
    for (const tpi_key *entry = table->first; entry && s->shown < s->most; entry = entry->next) {
        if (!is_unused(table, entry) || entry->told)
            continue;
        s->comparisons += (s->missing.length + s->found.length) / sizeof(char *);
        bool search = s->comparisons < MOST_COMPARISONS;
        const char *near = search ? nearest_in(entry->key, &s->missing) : NULL;
        suspicion level = LIKELY;
        if (!near) {
            near = search && wanted != LIKELY ? nearest_in(entry->key, &s->found) : NULL;
            level = near ? POSSIBLE : UNEXPLAINED;
        }
        if (level == wanted && (!s->only_ours || is_for_us(entry, level))) {
            put_unused(out, entry, near);
            s->shown++;
        }
    }
}

static void put_all_suspects(const tpi_keyset *table, survey *s, tpi_text *out) {
    put_suspects(table, s, LIKELY, out);
    /* Many unread keys mean that the program has a parser of its own for them. */
    s->only_ours |= s->unused > s->most;
    put_suspects(table, s, POSSIBLE, out);
    put_suspects(table, s, UNEXPLAINED, out);
}

/* A namelist is for the program's own READ, unless the program asks for its keys here. */
static void put_namelists(const tpi_keyset *table, const tpi_text *missing, tpi_text *out) {
    const char *const *keys = (const char *const *)(const void *)missing->data;
    for (size_t n = 0; n < table->namelist_count; n++) {
        const tpi_namelist *list = &table->namelists[n];
        size_t length = strlen(list->name), count = missing->length / sizeof *keys, i = 0;
        while (i < count && (strncmp(keys[i], list->name, length) != 0 || keys[i][length] != '.'))
            i++;
        if (i == count)
            continue;
        char line[TPI_MESSAGE_BYTES];
        tpi_text text = tpi_message_at(line, list->place);
        tpi_printf(&text, "the namelist &%.100s was skipped; write its keys as %.100s = value",
                   list->name, keys[i]);
        tpi_put_printable(out, line);
        tpi_put(out, "\n");
    }
}

size_t tpi_params_describe_unused(tp_params *params, bool all, tpi_text *out) {
    tpi_keyset *table = params->table;
    survey s = {.most = all ? SIZE_MAX : SHORT_LIST};
    size_t told = 0;
    tpi_lock_take(&table->lock);
    for (const tpi_key *entry = table->first; entry; entry = entry->next) {
        s.unused += is_unused(table, entry);
        told += is_unused(table, entry) && entry->told;
        if (!entry->asked)
            continue;
        bool given = entry->last && entry->last->place.source != &tpi_default_source;
        add_key(given ? &s.found : &s.missing, entry);
        s.has_own_key |= !tpi_key_is_excused(table, entry->key);
    }
    s.only_ours = !all && !s.has_own_key;
    put_all_suspects(table, &s, out);
    size_t rest = s.unused - s.shown - told;
    if (rest && (s.has_own_key || s.shown == s.most))
        tpi_printf(out, "%zu %s%s never read through tinyprof\n", rest, s.shown ? "other " : "",
                   rest == 1 ? "key was" : "keys were");
    put_namelists(table, &s.missing, out);
    tpi_lock_drop(&table->lock);
    tpi_text_release(&s.missing);
    tpi_text_release(&s.found);
    return s.unused;
}
