#include "core/params/lexer.h"

#include "core/params/characters.h"

void tpi_warn_of_lookalike(tpi_lexer *lexer, char plain) {
    if (strchr(lexer->lookalikes, plain))
        return;
    lexer->lookalikes[strlen(lexer->lookalikes)] = plain;
    char shown[] = {plain, '\0'};
    tpi_warn_at(lexer->load->table, tpi_lexer_place(lexer, lexer->at),
                "%s is read as %s, here and below; AMReX would misread it",
                tpi_lookalike_name(plain), plain == ' ' ? "a blank" : shown);
}

void tpi_lexer_copy(tpi_lexer *lexer, char **out) {
    char plain = 0;
    size_t length = tpi_plain_character(lexer->at, &plain);
    if (tpi_is_ascii(*lexer->at)) {
        tpi_lexer_step(lexer);
        if (plain)
            *(*out)++ = plain;
        return;
    }
    if (tpi_is_ascii(plain)) {
        tpi_warn_of_lookalike(lexer, plain);
        *(*out)++ = plain;
    } else {
        lexer->broken =
            lexer->broken ||
            tpi_refuse_stray_byte(lexer->load, tpi_lexer_place(lexer, lexer->at), lexer->at);
        memmove(*out, lexer->at, length);
        *out += length;
    }
    lexer->at += length;
}

void tpi_lexer_copy_quoted(tpi_lexer *lexer, char **out, const char *end) {
    while (lexer->at < end) {
        char c = *lexer->at;
        tpi_lexer_step(lexer);
        if (c)
            *(*out)++ = c;
    }
}

size_t tpi_continuation_length(const char *at) {
    if (at[0] != '\\' || (at[1] != '\n' && at[1] != '\r'))
        return 0;
    return at[1] == '\r' && at[2] == '\n' ? 3 : 2;
}
