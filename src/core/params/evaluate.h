/* A key's value as a number, through the keys that it names. The caller holds the set's lock, and
 * has called tpi_numbers_begin. */
#ifndef TPI_PARAMS_EVALUATE_H
#define TPI_PARAMS_EVALUATE_H

#include "core/params/message.h"
#include "core/params/number.h"

/* Which of a definition's values, besides an index. */
#define TPI_SCALAR ((size_t)-1) /* the first, put together again if the grammar split it */
#define TPI_JOINED ((size_t)-2) /* all as one expression, and so for each key that it names */

typedef struct tpi_question {
    const tp_params *view;
    tpi_entry *entry;
    size_t index;
    bool integer;
    const char *type; /* for the error: "a number" */
    const char *text; /* if not NULL, read in place of the value */
} tpi_question;

/* A failure sets tp_last_error. */
tp_status tpi_evaluate(const tpi_question *question, tpi_number *value);

/* The value itself if it can be evaluated as it is, or else `text`; NULL if memory ran out. */
const char *tpi_expression_text(tpi_table *table, const tpi_entry *entry, size_t index,
                                tpi_text *text);

/* The error for a value that is not of the question's type. */
tp_status tpi_wrong_type(const tpi_question *question, const char *why);

#endif
