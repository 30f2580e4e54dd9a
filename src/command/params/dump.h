/* Writes definitions as inputs-file text that reads back to the same values. */
#ifndef TPI_PARAMS_DUMP_H
#define TPI_PARAMS_DUMP_H

#include "core/params/params.h"

/* `key = values`, with no line end. False for the rare text that no kind of quotes can hold. */
bool tpi_dump_definition(tpi_text *out, const char *key, const tp_definition *definition);

/* The same, as far as the `=`. */
bool tpi_dump_key(tpi_text *out, const char *key);

/* A set's keys, ending with NULL; release with free. NULL if memory ran out. */
const char **tpi_all_keys(tp_params *params);

#endif
