/* The text that a numeric read evaluates: values joined where they belong together, on one line. */
#ifndef TPI_PARAMS_VALUE_TEXT_H
#define TPI_PARAMS_VALUE_TEXT_H

#include "core/params/message.h"

/* Which of a definition's values, besides an index. */
#define TPI_SCALAR ((size_t)-1) /* the first, put together again if the grammar split it */
#define TPI_JOINED ((size_t)-2) /* all as one expression, and so for each key that it names */

/* The value itself if it can be evaluated as it is, or else `text`; NULL if memory ran out. */
const char *tpi_expression_text(tpi_keyset *table, const tpi_key *entry, size_t index,
                                tpi_text *text);

#endif
