/* Reading and setting values as int, long, double, bool or string. */
#include "core/params/characters.h"
#include "core/params/evaluate.h"

#include <limits.h>

typedef enum value_type { INT, LONG, DOUBLE, BOOL, STRING } value_type;

static const struct {
    size_t bytes;
    const char *name;
} types[] = {
    [INT] = {sizeof(int), "an integer"},
    [LONG] = {sizeof(long), "an integer"},
    [DOUBLE] = {sizeof(double), "a number"},
    [BOOL] = {sizeof(bool), "a boolean (use true, false, 1 or 0)"},
    [STRING] = {sizeof(char *), "a string"},
};

static tp_status store(const tpi_question *question, value_type type, tpi_number value, void *out) {
    int64_t most = type == INT ? INT_MAX : LONG_MAX;
    if (question->integer && (value.integer > most || value.integer < -most - 1)) {
        char why[80];
        return tpi_wrong_type(question,
                              tpi_format(why, sizeof why, "%lld overflows the type %s",
                                         (long long)value.integer, type == INT ? "int" : "long"));
    }
    if (type == INT)
        *(int *)out = (int)value.integer;
    else if (type == LONG)
        *(long *)out = (long)value.integer;
    else if (type == DOUBLE)
        *(double *)out = value.real;
    else
        *(bool *)out = value.real != 0;
    return TP_OK;
}

/* `index` is below the count, TPI_SCALAR or TPI_JOINED. A failure leaves `out` alone. */
static tp_status read_value(const tp_params *view, tpi_key *entry, size_t index, value_type type,
                            void *out) {
    const tpi_definition *definition = entry->last;
    if (definition->array && definition->array->nested)
        return TPI_REJECT(entry, "is a nested array, which can only be read as a table");
    if (!definition->shown.count)
        return TPI_REJECT(entry, "has no values");
    const char *text = definition->values[index < definition->shown.count ? index : 0];
    if (type == STRING) {
        if (text[0] == '\'' && text[1] && text[strlen(text) - 1] == '\'')
            tpi_warn_about(view->table, entry, TPI_ODD_QUOTES,
                           "keeps its single quotes; only double quotes are taken off");
        *(const char **)out = text;
        return TP_OK;
    }
    /* As a boolean, t is true even if a key has that name. */
    if (type == BOOL && !definition->array && tpi_truth(text, strlen(text)) >= 0) {
        *(bool *)out = tpi_truth(text, strlen(text));
        return TP_OK;
    }
    tpi_question question = {view, entry, index, type == INT || type == LONG, types[type].name,
                             NULL};
    tpi_number value = {0};
    tpi_host_state host;
    tpi_numbers_begin(&host);
    tp_status status = tpi_evaluate(&question, &value);
    if (status == TP_OK)
        status = store(&question, type, value, out);
    tpi_numbers_end(&host);
    return status;
}

/* tpi_key_enter for a read. */
static tpi_key *enter(tp_params *params, const char *key, bool has_arguments, tp_status *status) {
    if (key && params && TPI_LOAD(params->table->unread_arguments))
        tp_params_contains(params, key);
    return tpi_key_enter(params, key, has_arguments, status);
}

static tp_status read_one(tp_params *params, const char *key, size_t index, value_type type,
                          void *out) {
    tp_status status = TP_OK;
    tpi_key *entry = enter(params, key, out, &status);
    if (!entry)
        return status;
    size_t count = entry->last->shown.count;
    if (index >= count && index < TPI_JOINED)
        status = TPI_REJECT(entry, "has %zu value%s, so none at index %zu", count,
                            count == 1 ? "" : "s", index);
    else
        status = read_value(params, entry, index, type, out);
    if (status == TP_OK && index == TPI_SCALAR && count > 1 &&
        (!entry->last->split || type == STRING))
        tpi_warn_about(params->table, entry, TPI_ODD_SEVERAL,
                       "has %zu values; only the first is read", count);
    return tpi_keyset_leave(params, status);
}

static tp_status read_all(const tp_params *params, tpi_key *entry, value_type type, void *out) {
    size_t count = entry->last->shown.count, bytes = types[type].bytes;
    if (!count && type != STRING)
        return TPI_REJECT(entry, "has no values");
    tpi_text *results = tpi_emptied(&params->table->results);
    tpi_put_repeated(results, 0, count * bytes);
    if (results->failed)
        return tpi_no_memory();
    for (size_t i = 0; i < count; i++) {
        tp_status status = read_value(params, entry, i, type, results->data + i * bytes);
        if (status != TP_OK)
            return status;
    }
    if (count && out)
        memcpy(out, results->data, count * bytes);
    return TP_OK;
}

static tp_status read_array(tp_params *params, const char *key, value_type type, void *out,
                            size_t capacity, size_t *count) {
    tp_status status = TP_OK;
    tpi_key *entry = enter(params, key, out || !capacity, &status);
    if (!entry)
        return status;
    size_t found = entry->last->shown.count;
    if (count ? found > capacity : found != capacity)
        status = TPI_REJECT(entry, "has %zu value%s, but must have %s%zu", found,
                            found == 1 ? "" : "s", count ? "at most " : "", capacity);
    else
        status = read_all(params, entry, type, out);
    if (status == TP_OK && count)
        *count = found;
    return tpi_keyset_leave(params, status);
}

/* The two largest indices have other meanings inside. */
static size_t plain_index(size_t index) {
    return TPI_MIN(index, TPI_JOINED - 1);
}

static const tpi_key_source program = {.name = "set by the program"};
const tpi_key_source tpi_default_source = {.name = "default"};

static const char *as_text(char buffer[TPI_REAL_BYTES], value_type type, const void *value) {
    switch (type) {
    case INT:
        return tpi_format(buffer, TPI_REAL_BYTES, "%d", *(const int *)value);
    case LONG:
        return tpi_format(buffer, TPI_REAL_BYTES, "%ld", *(const long *)value);
    case DOUBLE:
        return tpi_real_text(buffer, *(const double *)value);
    case BOOL:
        return *(const bool *)value ? "true" : "false";
    default:
        return *(const char *const *)value;
    }
}

static tp_status define(tpi_keyset *table, tpi_key *entry, const tpi_key_source *source,
                        value_type type, const void *values, size_t count) {
    tpi_definition *definition = tpi_definition_new(table, (tpi_place){source, 0, 0}, count);
    if (!definition)
        return tpi_no_memory();
    for (size_t i = 0; i < count; i++) {
        char buffer[TPI_REAL_BYTES];
        const char *text = as_text(buffer, type, (const char *)values + i * types[type].bytes);
        if (!text)
            return TPI_FAIL(TP_BAD_CALL, "%s cannot be set to a NULL string", entry->key);
        if (!(definition->values[i] = tpi_pool_string(&table->pool, text)))
            return tpi_no_memory();
    }
    tpi_key_define(table, entry, definition);
    entry->used = true;
    return TP_OK;
}

static tp_status set(tp_params *params, const char *key, const tpi_key_source *source,
                     value_type type, const void *values, size_t count) {
    if (!tpi_keyset_enter(params, key && (values || !count)))
        return TP_BAD_CALL;
    if (!key[0])
        return tpi_keyset_leave(params, TPI_FAIL(TP_BAD_CALL, "a key cannot be empty"));
    tpi_key *entry = tpi_key_get(params->table, tpi_full_key(params, key));
    if (!entry)
        return tpi_keyset_leave(params, tpi_no_memory());
    if (source == &tpi_default_source && entry->last)
        return tpi_keyset_leave(params, TP_OK);
    return tpi_keyset_leave(params, define(params->table, entry, source, type, values, count));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define ACCESSORS(name, type, code)                                                                \
    tp_status tp_params_##name(tp_params *params, const char *key, type *out) {                    \
        return read_one(params, key, TPI_SCALAR, code, out);                                       \
    }                                                                                              \
    tp_status tp_params_##name##_at(tp_params *params, const char *key, size_t index, type *out) { \
        return read_one(params, key, plain_index(index), code, out);                               \
    }                                                                                              \
    tp_status tp_params_##name##_array(tp_params *params, const char *key, type *out,              \
                                       size_t capacity, size_t *count) {                           \
        return read_array(params, key, code, out, capacity, count);                                \
    }                                                                                              \
    tp_status tp_params_set_##name(tp_params *params, const char *key, type value) {               \
        return set(params, key, &program, code, &value, 1);                                        \
    }                                                                                              \
    tp_status tp_params_set_##name##_array(tp_params *params, const char *key, type const *values, \
                                           size_t count) {                                         \
        return set(params, key, &program, code, values, count);                                    \
    }                                                                                              \
    tp_status tp_params_##name##_default(tp_params *params, const char *key, type *value) {        \
        tp_status status = set(params, key, &tpi_default_source, code, value, 1);                  \
        return status == TP_OK ? tp_params_##name(params, key, value) : status;                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ACCESSORS(int, int, INT)
ACCESSORS(long, long, LONG)
ACCESSORS(double, double, DOUBLE)
ACCESSORS(bool, bool, BOOL)
ACCESSORS(string, const char *, STRING)

tp_status tp_params_unset(tp_params *params, const char *key) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, true, &status);
    if (!entry)
        return status;
    tpi_key_erase(params->table, entry);
    return tpi_keyset_leave(params, status);
}

tp_status tp_params_long_expression(tp_params *params, const char *key, long *out) {
    return read_one(params, key, TPI_JOINED, LONG, out);
}

tp_status tp_params_double_expression(tp_params *params, const char *key, double *out) {
    return read_one(params, key, TPI_JOINED, DOUBLE, out);
}

/* NULL if `key` is not defined. A definition is never freed, so it outlasts the lock. */
static const tpi_definition *ask_for(tp_params *params, const char *key) {
    if (!tpi_keyset_enter(params, key))
        return NULL;
    const tpi_key *entry = tpi_key_seek(params, key);
    const tpi_definition *definition = entry ? entry->last : NULL;
    if (entry && params->table->unread_arguments)
        tpi_warn_of_unread_arguments(params->table, entry);
    tpi_keyset_leave(params, TP_OK);
    return definition;
}

bool tp_params_contains(tp_params *params, const char *key) {
    return ask_for(params, key);
}

size_t tp_params_count(tp_params *params, const char *key) {
    const tpi_definition *definition = ask_for(params, key);
    return definition ? definition->shown.count : 0;
}
