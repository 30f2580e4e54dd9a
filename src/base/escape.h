/* Writing users' text so that it stays text. Safe in a signal handler. */
#ifndef TPI_BASE_ESCAPE_H
#define TPI_BASE_ESCAPE_H

#include "base/text.h"

#include <stdint.h>

/* Gives the length of the character at `at`, and stores it; 0 if the bytes are not valid UTF-8.
 * It never reads past a terminator. */
size_t tpi_utf8_decode(const char *at, uint32_t *character);

/* A JSON string with its quotes, which is also inert inside HTML's <script>. A byte that is not
 * valid UTF-8 becomes the four characters \xNN, so that distinct names stay distinct. */
void tpi_put_json(tpi_text *text, const char *string);

/* For terminals and logs: control characters, line ends and invalid bytes become \xNN. */
void tpi_put_printable(tpi_text *text, const char *string);

#endif
