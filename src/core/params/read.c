/* Typed reads. */
#include "core/params/value.h"

#include "core/params/characters.h"

#include <limits.h>
#include <string.h>

static const struct {
    size_t bytes;
    const char *name;
} types[] = {
    [TPI_INT] = {sizeof(int), "an integer"},
    [TPI_LONG] = {sizeof(long), "an integer"},
    [TPI_DOUBLE] = {sizeof(double), "a number"},
    [TPI_BOOL] = {sizeof(bool), "a boolean (use true, false, 1 or 0)"},
    [TPI_STRING] = {sizeof(char *), "a string"},
};

size_t tpi_type_bytes(tpi_type type) {
    return types[type].bytes;
}

static tp_status store(const tpi_question *question, tpi_type type, tpi_number value, void *out) {
    int64_t most = type == TPI_INT ? INT_MAX : LONG_MAX;
    if (question->integer && (value.integer > most || value.integer < -most - 1)) {
        char why[80];
        return tpi_wrong_type(question, tpi_format(why, sizeof why, "%lld overflows the type %s",
                                                   (long long)value.integer,
                                                   type == TPI_INT ? "int" : "long"));
    }
    if (type == TPI_INT)
        *(int *)out = (int)value.integer;
    else if (type == TPI_LONG)
        *(long *)out = (long)value.integer;
    else if (type == TPI_DOUBLE)
        *(double *)out = value.real;
    else
        *(bool *)out = value.real != 0;
    return TP_OK;
}

tp_status tpi_read_value(const tp_params *view, tpi_key *entry, size_t index, tpi_type type,
                         void *out) {
    const tpi_definition *definition = entry->last;
    if (definition->array && definition->array->nested)
        return TPI_REJECT(entry, "is a nested array, which can only be read as a table");
    if (!definition->shown.count)
        return TPI_REJECT(entry, "has no values");
    const char *text = definition->values[index < definition->shown.count ? index : 0];
    if (type == TPI_STRING) {
        *(const char **)out = text;
        return TP_OK;
    }
    /* As a boolean, t is true even if a key has that name. */
    if (type == TPI_BOOL && !definition->array && tpi_truth(text, strlen(text)) >= 0) {
        *(bool *)out = tpi_truth(text, strlen(text));
        return TP_OK;
    }
    tpi_question question = {
        view, entry, index, type == TPI_INT || type == TPI_LONG, types[type].name, NULL};
    tpi_number value = {0};
    tpi_host_state host;
    tpi_numbers_begin(&host);
    tp_status status = tpi_evaluate(&question, &value);
    if (status == TP_OK)
        status = store(&question, type, value, out);
    tpi_numbers_end(&host);
    return status;
}

static tp_status read_one(tp_params *params, const char *key, size_t index, tpi_type type,
                          void *out) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, out, &status);
    if (!entry)
        return status;
    size_t count = entry->last->shown.count;
    if (index >= count && index < TPI_JOINED)
        status = TPI_REJECT(entry, "has %zu value%s, so none at index %zu", count,
                            count == 1 ? "" : "s", index);
    else
        status = tpi_read_value(params, entry, index, type, out);
    if (status == TP_OK && index == TPI_SCALAR && count > 1 &&
        (!entry->last->split || type == TPI_STRING))
        tpi_warn_about(params->table, entry, TPI_ODD_SEVERAL,
                       "has %zu values; only the first is read", count);
    return tpi_keyset_leave(params, status);
}

static tp_status read_all(const tp_params *params, tpi_key *entry, tpi_type type, void *out) {
    size_t count = entry->last->shown.count, bytes = types[type].bytes;
    if (!count && type != TPI_STRING)
        return TPI_REJECT(entry, "has no values");
    tpi_text *results = tpi_emptied(&params->table->results);
    tpi_put_repeated(results, 0, count * bytes);
    if (results->failed)
        return tpi_no_memory();
    for (size_t i = 0; i < count; i++) {
        tp_status status = tpi_read_value(params, entry, i, type, results->data + i * bytes);
        if (status != TP_OK)
            return status;
    }
    if (count && out)
        memcpy(out, results->data, count * bytes);
    return TP_OK;
}

static tp_status read_array(tp_params *params, const char *key, tpi_type type, void *out,
                            size_t capacity, size_t *count) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, out || !capacity, &status);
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

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type. */
#define READS(name, type, code)                                                                    \
    tp_status tp_params_##name(tp_params *params, const char *key, type *out) {                    \
        return read_one(params, key, TPI_SCALAR, code, out);                                       \
    }                                                                                              \
    tp_status tp_params_##name##_at(tp_params *params, const char *key, size_t index, type *out) { \
        return read_one(params, key, plain_index(index), code, out);                               \
    }                                                                                              \
    tp_status tp_params_##name##_array(tp_params *params, const char *key, type *out,              \
                                       size_t capacity, size_t *count) {                           \
        return read_array(params, key, code, out, capacity, count);                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

READS(int, int, TPI_INT)
READS(long, long, TPI_LONG)
READS(double, double, TPI_DOUBLE)
READS(bool, bool, TPI_BOOL)
READS(string, const char *, TPI_STRING)

tp_status tp_params_long_expression(tp_params *params, const char *key, long *out) {
    return read_one(params, key, TPI_JOINED, TPI_LONG, out);
}

tp_status tp_params_double_expression(tp_params *params, const char *key, double *out) {
    return read_one(params, key, TPI_JOINED, TPI_DOUBLE, out);
}

/* Gives whether `key` is defined. */
static bool count_values(tp_params *params, const char *key, size_t *count) {
    if (!tpi_keyset_enter(params, key))
        return false;
    const tpi_key *entry = tpi_key_seek(params, key);
    bool defined = entry && entry->last;
    if (defined)
        *count = entry->last->shown.count;
    tpi_keyset_leave(params, TP_OK);
    return defined;
}

bool tp_params_contains(tp_params *params, const char *key) {
    size_t count = 0;
    return count_values(params, key, &count);
}

size_t tp_params_count(tp_params *params, const char *key) {
    size_t count = 0;
    count_values(params, key, &count);
    return count;
}
