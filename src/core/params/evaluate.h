/* A key's value as a number, through the keys that it names. The caller holds the set's lock, and
 * has called tpi_numbers_begin. */
#ifndef TPI_PARAMS_EVALUATE_H
#define TPI_PARAMS_EVALUATE_H

#include "core/params/number.h"
#include "core/params/value_text.h"

typedef struct tpi_question {
    const tp_params *view;
    tpi_key *entry;
    size_t index;
    bool integer;
    const char *type; /* for the error: "a number" */
    const char *text; /* if not NULL, read in place of the value */
} tpi_question;

/* A failure sets tp_last_error. */
tp_status tpi_evaluate(const tpi_question *question, tpi_number *value);

/* The error for a value that is not of the question's type. */
tp_status tpi_wrong_type(const tpi_question *question, const char *why);

#endif
