/* One load, from sources to definitions: decode, the line pass, then tokens. INI has its own way.
 * The set's lock is held throughout. */
#ifndef TPI_PARAMS_LOAD_H
#define TPI_PARAMS_LOAD_H

#include "base/error.h"
#include "core/params/message.h"

enum {
    TPI_MOST_BYTES = 128 << 20, /* of one file, and of all the files of one load */
    TPI_MOST_FILES = 10000,
    TPI_DEEPEST_INCLUDE = 64,
    TPI_DEEPEST_IF = 64
};

typedef struct tpi_load {
    tpi_table *table;
    tp_status status; /* of the first error */
    char message[TPI_MESSAGE_BYTES];
    size_t errors;
    size_t files, bytes;
    bool no_more_files;
    const struct tpi_open_file *open; /* the innermost */
} tpi_load;

void tpi_load_error(tpi_load *load, tpi_place place, tp_status status, const char *format, ...)
    TPI_PRINTF(4, 5);
void tpi_load_no_memory(tpi_load *load, tpi_place place);

#define TPI_SYNTAX_ERROR(load, place, ...) tpi_load_error(load, place, TP_BAD_SYNTAX, __VA_ARGS__)

/* `from` is where the file was named. */
void tpi_load_include(tpi_load *load, const char *name, tpi_place from);

/* Makes `text` UTF-8 with no NUL, whose lines all end in LF. False after an error. */
bool tpi_decode(tpi_load *load, const tpi_source *source, tpi_text *text);

/* Honours #if and drops namelists. Each line that vanishes leaves one NUL byte, to be counted. */
void tpi_line_pass(tpi_load *load, const tpi_source *source, tpi_text *text);

/* Both define what `text` holds, and overwrite it. */
void tpi_parse(tpi_load *load, const tpi_source *source, tpi_text *text);
void tpi_parse_ini(tpi_load *load, const tpi_source *source, tpi_text *text);

/* Defines `key` as the words of an INI value, in which # and = are ordinary. `text` ends in LF. */
void tpi_parse_values(tpi_load *load, tpi_place place, const char *key, tpi_text *text);

/* The definition that `text`, [a, b], makes; NULL after an error. */
tpi_definition *tpi_parse_array(tpi_load *load, tpi_place place, const char *key, const char *text,
                                size_t length);

#endif
