/* What `tinyprof params` prints of the global set. Each appends to `out`, and marks it as failed if
 * memory ran out. */
#ifndef TPI_PARAMS_SUBCOMMANDS_H
#define TPI_PARAMS_SUBCOMMANDS_H

#include "core/params/params.h"

typedef enum tpi_print_type {
    TPI_AS_STRING,
    TPI_AS_DOUBLE,
    TPI_AS_INT,
    TPI_AS_LONG,
    TPI_AS_BOOL
} tpi_print_type;

typedef struct tpi_printer {
    tpi_print_type type;
    bool json, origins;
    tpi_text *out;
} tpi_printer;

/* The values of `key`, or of every key. A failure sets tp_last_error. */
tp_status tpi_params_get(const tpi_printer *p, const char *key);
tp_status tpi_params_dump(const tpi_printer *p);

/* Loads the set as tp_params_load_args does, and lists what is wrong. Gives whether it passes. */
bool tpi_params_check(int argc, char **argv, bool has_parser_prefix, bool strict, tpi_text *out);

#endif
