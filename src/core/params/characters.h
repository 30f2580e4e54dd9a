/* Classes of characters, whatever the locale, and those that word processors put for ASCII. */
#ifndef TPI_PARAMS_CHARACTERS_H
#define TPI_PARAMS_CHARACTERS_H

#include <stdbool.h>
#include <string.h>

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

/* Whether the `length` bytes at `at` are `word`. */
static inline bool tpi_is_word(const char *at, size_t length, const char *word) {
    return strlen(word) == length && memcmp(at, word, length) == 0;
}
/* The same in any letter case; `word` is in lower case. */
bool tpi_spells(const char *at, size_t length, const char *word);

/* The length of the name at `at`, as an expression spells one; 0 if there is none. */
size_t tpi_name_length(const char *at);

/* Gives the length of the character at `at`, and stores the ASCII that it is or stands for: a
 * blank, - " or '. Any other character, and a byte that is not UTF-8, stores its first byte. */
size_t tpi_plain_character(const char *at, char *plain);

/* Only what that stores. */
static inline char tpi_plain(const char *at) {
    char plain = *at;
    if (!tpi_is_ascii(plain))
        tpi_plain_character(at, &plain);
    return plain;
}

/* "a long dash" and so on, for the ASCII that a lookalike stands for. */
const char *tpi_lookalike_name(char plain);

/* Past the blanks and their lookalikes, up to the line's end. */
const char *tpi_skip_spaces(const char *at);

#endif
