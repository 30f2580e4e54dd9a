/* Building JSON with jansson. A failure makes the container NULL, and so each one around it. */
#ifndef TPI_EXPORT_JSON_H
#define TPI_EXPORT_JSON_H

#include "base/text.h"

#include <jansson.h>

/* Any bytes, spelled as in a saved profile. NULL gives null. */
json_t *tpi_json_string(const char *text);
json_t *tpi_json_strings(const char *const *texts, size_t count);

/* Takes `value` into an object or, with no key, an array. */
void tpi_json_add(json_t **container, const char *key, json_t *value);

/* Appends and releases `value`. The text is ASCII and holds no '<', so it is inert in a terminal
 * and in HTML. A NULL value marks `out` as failed. */
void tpi_json_put(tpi_text *out, json_t *value, size_t flags);

#endif
