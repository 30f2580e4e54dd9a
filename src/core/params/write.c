/* Values that the program sets, and its recorded defaults. */
#include "core/params/value.h"

static const tpi_key_source program = {.name = "set by the program"};
const tpi_key_source tpi_default_source = {.name = "default"};

static const char *as_text(char buffer[TPI_REAL_BYTES], tpi_type type, const void *value) {
    switch (type) {
    case TPI_INT:
        return tpi_format(buffer, TPI_REAL_BYTES, "%d", *(const int *)value);
    case TPI_LONG:
        return tpi_format(buffer, TPI_REAL_BYTES, "%ld", *(const long *)value);
    case TPI_DOUBLE:
        return tpi_real_text(buffer, *(const double *)value);
    case TPI_BOOL:
        return *(const bool *)value ? "true" : "false";
    default:
        return *(const char *const *)value;
    }
}

static tp_status define(tpi_keyset *table, tpi_key *entry, const tpi_key_source *source,
                        tpi_type type, const void *values, size_t count) {
    tpi_definition *definition = tpi_definition_new(table, (tpi_place){source, 0, 0}, count);
    if (!definition)
        return tpi_no_memory();
    for (size_t i = 0; i < count; i++) {
        char buffer[TPI_REAL_BYTES];
        const char *text = as_text(buffer, type, (const char *)values + i * tpi_type_bytes(type));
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
                     tpi_type type, const void *values, size_t count) {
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
#define WRITES(name, type, code)                                                                   \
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

WRITES(int, int, TPI_INT)
WRITES(long, long, TPI_LONG)
WRITES(double, double, TPI_DOUBLE)
WRITES(bool, bool, TPI_BOOL)
WRITES(string, const char *, TPI_STRING)

tp_status tp_params_unset(tp_params *params, const char *key) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, true, &status);
    if (!entry)
        return status;
    tpi_key_erase(params->table, entry);
    return tpi_keyset_leave(params, status);
}
