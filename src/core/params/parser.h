/* Turns decoded text into definitions, sections, FILE and UNSET, and overwrites it on the way.
 * After an error it goes on at the next line, so that one pass finds them all. */
#ifndef TPI_PARAMS_PARSER_H
#define TPI_PARAMS_PARSER_H

#include "core/params/lexer.h"

/* Its owner releases its two texts. */
typedef struct tpi_parser {
    tpi_load *load;
    tpi_lexer lexer;
    tpi_token next;    /* where to go on after a FILE */
    tpi_token section; /* its name; empty at the top level */
    tpi_token key;     /* TPI_TOKEN_END when no definition is open */
    tpi_token first, last;
    tpi_text values; /* pointers to copies in the set's pool */
    tpi_text ini_section;
    size_t count;
    bool split;
    bool skipping; /* the rest of a line that had an error */
    bool remarked; /* the open definition has had a warning of a comment in its values */
    uint32_t warned_line, dead_line; /* has had such a warning; defines nothing more */
} tpi_parser;

/* Honours #if and drops namelists. Each line that vanishes leaves one NUL byte, to be counted. */
void tpi_line_pass(tpi_load *load, const tpi_key_source *source, tpi_text *text);

tpi_parser tpi_parser_of(tpi_load *load, tpi_place start, tpi_text *text);
/* Both stop at the end, or at a FILE: then the caller reads load->include, and calls again. */
void tpi_parse(tpi_parser *p);
void tpi_parse_ini(tpi_parser *p);

/* Defines `key` as the words of an INI value, in which # and = are ordinary. `text` ends in LF. */
void tpi_parse_values(tpi_load *load, tpi_place place, const char *key, tpi_text *text);

#endif
