/* What the stages of one load share: its limits, its errors and its text. sources.c runs the
 * stages, and holds the set's lock throughout. */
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
    tpi_keyset *table;
    tp_status status; /* of the first error */
    char message[TPI_MESSAGE_BYTES];
    size_t errors;
    size_t files, bytes;
    size_t vain_unsets; /* names that were not defined */
    bool no_more_files;
    const struct tpi_open_file *open; /* the innermost */
    const char *include; /* what a FILE has just named, and is yet to be read; or NULL */
    tpi_place include_place;
} tpi_load;

void tpi_load_error(tpi_load *load, tpi_place place, tp_status status, const char *format, ...)
    TPI_PRINTF(4, 5);
void tpi_load_no_memory(tpi_load *load, tpi_place place);

#define TPI_SYNTAX_ERROR(load, place, ...) tpi_load_error(load, place, TP_BAD_SYNTAX, __VA_ARGS__)

/* An error, and true, if the byte at `at` starts no UTF-8 character. The command line and the
 * environment are exempt: they spell a file's name as the system does. */
bool tpi_refuse_stray_byte(tpi_load *load, tpi_place place, const char *at);

/* Honours a byte-order mark, refuses a NUL, and ends every line in LF. False after an error. */
bool tpi_decode(tpi_load *load, const tpi_key_source *source, tpi_text *text);

#endif
