#include "command/export/json.h"

#include "base/escape.h"

#include <string.h>

json_t *tpi_json_string(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    tpi_text quoted = {0}; /* it is not UTF-8 */
    tpi_put_json(&quoted, text);
    value = json_loads(tpi_text_string(&quoted), JSON_DECODE_ANY, NULL);
    tpi_text_release(&quoted);
    return value;
}

json_t *tpi_json_strings(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        tpi_json_add(&list, NULL, tpi_json_string(texts[i]));
    return list;
}

void tpi_json_add(json_t **container, const char *key, json_t *value) {
    if (key ? json_object_set_new(*container, key, value)
            : json_array_append_new(*container, value)) {
        json_decref(*container);
        *container = NULL;
    }
}

static int put_inert(const char *bytes, size_t count, void *out) {
    const char *end = bytes + count;
    for (const char *at; (at = memchr(bytes, '<', (size_t)(end - bytes))); bytes = at + 1) {
        tpi_put_bytes(out, bytes, (size_t)(at - bytes));
        tpi_put(out, "\\u003c");
    }
    tpi_put_bytes(out, bytes, (size_t)(end - bytes));
    return 0;
}

void tpi_json_put(tpi_text *out, json_t *value, size_t flags) {
    flags |= JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);
    if (!value || json_dump_callback(value, put_inert, out, flags) != 0)
        out->failed = true;
    json_decref(value);
}
