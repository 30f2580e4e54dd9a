/* Cuts inputs-file text into tokens, which it cleans in place. lexer.c moves through the
 * characters; tokens.c and groups.c know the kinds of token. */
#ifndef TPI_PARAMS_LEXER_H
#define TPI_PARAMS_LEXER_H

#include "core/params/load.h"

typedef enum tpi_token_kind {
    TPI_TOKEN_END,
    TPI_TOKEN_EQUALS,
    TPI_TOKEN_WORD,
    TPI_TOKEN_QUOTED,
    TPI_TOKEN_PARENTHESES,
    TPI_TOKEN_BRACES,
    TPI_TOKEN_BRACKETS,
    TPI_TOKEN_BROKEN /* already reported */
} tpi_token_kind;

typedef struct tpi_token {
    const char *text; /* not terminated */
    size_t length;
    tpi_place place;
    tpi_token_kind kind;
    /* What lies between it and the token before. */
    bool touching, after_break, after_comment, after_backslash;
} tpi_token;

typedef struct tpi_lexer {
    tpi_load *load;
    const tpi_key_source *source;
    char *at, *end; /* the text ends in LF, and a NUL in it is a line that vanished */
    const char *line_start;
    uint32_t line;
    bool values_only; /* # and = are ordinary */
    bool broken;      /* the current token had an error */
    size_t unclosed;
    char lookalikes[5]; /* those already warned of */
    bool warned_of_quoted;
} tpi_lexer;

tpi_token tpi_lex(tpi_lexer *lexer);

/* The definition that `text`, [a, b], makes; NULL after an error. */
tpi_definition *tpi_parse_array(tpi_load *load, tpi_place place, const char *key, const char *text,
                                size_t length);

/* The rest is for those three files. */

static inline tpi_place tpi_lexer_place(const tpi_lexer *lexer, const char *at) {
    return (tpi_place){lexer->source, lexer->line, (uint32_t)(at - lexer->line_start)};
}

/* Moves past one byte, counting lines. */
static inline void tpi_lexer_step(tpi_lexer *lexer) {
    char passed = *lexer->at++;
    if (passed == '\n' || !passed) {
        lexer->line++;
        lexer->line_start = lexer->at;
    }
}

/* Copies one character to `*out` and moves past it. A lookalike becomes ASCII, with a warning,
 * and a byte that is not UTF-8 breaks the token. */
void tpi_lexer_copy(tpi_lexer *lexer, char **out);
/* Copies all before `end` as it is. */
void tpi_lexer_copy_quoted(tpi_lexer *lexer, char **out, const char *end);
void tpi_warn_of_lookalike(tpi_lexer *lexer, char plain);
/* The length of the \ and line end at `at`; 0 if they are not there. */
size_t tpi_continuation_length(const char *at);
/* Reads (...), {...} or [...]. False, and nothing is read, if it is not closed. */
bool tpi_lex_group(tpi_lexer *lexer, tpi_token *token);

#endif
