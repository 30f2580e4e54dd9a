/* Users' files as UTF-8. A byte-order mark names the encoding; nothing is guessed. */
#ifndef TPI_BASE_ENCODING_H
#define TPI_BASE_ENCODING_H

#include "base/text.h"
#include "tinyprof/status.h"

#define TPI_NUL_MESSAGE                                                                            \
    "a NUL byte: the file is damaged, is not text, or is UTF-16 without a byte-order mark (save "  \
    "it as UTF-8)"

/* "UTF-8", "UTF-16" or "UTF-32" if `text` starts with that byte-order mark; otherwise NULL. */
const char *tpi_marked_encoding(const tpi_text *text);

/* Converts marked text to UTF-8 without a mark, and leaves other text alone. After a failure
 * tp_last_error has the bare cause, and `text` what came before the fault. */
tp_status tpi_to_utf8(tpi_text *text);

/* The line, from 1, of the first NUL byte in `text`, or else of its end. */
size_t tpi_line_of_nul(const tpi_text *text);

#endif
