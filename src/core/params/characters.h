/* Classes of characters, whatever the locale, and those that word processors put for ASCII. */
#ifndef TPI_PARAMS_CHARACTERS_H
#define TPI_PARAMS_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>

static inline bool tpi_is_blank(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool tpi_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool tpi_is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool tpi_is_ascii(char c) {
    return !(c & 0x80);
}

/* The length of the name at `at`, as an expression spells one; 0 if there is none. */
size_t tpi_name_length(const char *at);

/* Whether the `length` bytes at `at` are `word`, which is in lower case, in any letter case. */
bool tpi_spells(const char *at, size_t length, const char *word);

/* Gives the length of the character at `at`, and stores the ASCII that it is or stands for: a
 * blank, - " or '. Any other character outside ASCII stores its first byte. A byte that is not
 * UTF-8 is taken as Windows-1252. */
size_t tpi_plain_character(const char *at, char *plain);

/* "a long dash" and so on, for what tpi_plain_character stored; NULL for any other. */
const char *tpi_lookalike_name(char plain);

/* Past the blanks and their lookalikes, up to the line's end. */
const char *tpi_skip_spaces(const char *at);

#endif
