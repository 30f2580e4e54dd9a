/* Writes definitions as inputs-file text that reads back to the same values. */
#ifndef TPI_PARAMS_DUMP_H
#define TPI_PARAMS_DUMP_H

#include "core/params/params.h"

/* `key = values`, with no line end. `trial` is a set to try spellings in. False for the rare text
 * that no kind of quotes can hold. */
bool tpi_dump_definition(tpi_text *out, tp_params *trial, const char *key,
                         const tp_definition *definition);

/* The same, as far as the `=`. */
bool tpi_dump_key(tpi_text *out, tp_params *trial, const char *key);

/* Whether its values are one expression, (1+2)*3, that the grammar cut after the bracket. */
bool tpi_definition_is_split(const tp_definition *definition);

#endif
