/* Evaluates one expression. It allocates nothing, and leaves names to its caller. */
#ifndef TPI_PARAMS_EXPRESSION_H
#define TPI_PARAMS_EXPRESSION_H

#include "core/params/number.h"
#include "tinyprof/status.h"

/* Why an expression has no value. Its message is `"SUBJECT" WHY`, or WHY alone. */
typedef struct tpi_fault {
    tp_status status;
    const char *why;
    const char *subject;
    size_t subject_bytes;
} tpi_fault;

typedef struct tpi_expression {
    bool integer;
    /* Stores the value of a name that is not a local. To refuse, it sets `fault`. */
    void (*resolve)(struct tpi_expression *expression, const char *name, size_t length,
                    tpi_number *value);
    void *user;
    tpi_fault fault;
    bool indeterminate; /* it met 0/0, inf-inf or the like, which AMReX may simplify away */
} tpi_expression;

/* `text` has no line ends. The result counts only if `fault.status` is still TP_OK. */
tpi_number tpi_evaluate_text(tpi_expression *expression, const char *text);

#endif
