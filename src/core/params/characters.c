#include "core/params/characters.h"

#include "base/escape.h"

static const struct {
    uint32_t first, last;
    char plain;
} lookalikes[] = {
    {0x00a0, 0x00a0, ' '},  {0x2000, 0x200b, ' '}, {0x202f, 0x202f, ' '}, {0x205f, 0x2060, ' '},
    {0x3000, 0x3000, ' '},  {0xfeff, 0xfeff, ' '}, {0x2010, 0x2015, '-'}, {0x2212, 0x2212, '-'},
    {0x2018, 0x201b, '\''}, {0x201c, 0x201f, '"'},
};

size_t tpi_name_length(const char *at) {
    size_t length = 0;
    while (tpi_is_letter(at[length]) || at[length] == '_' ||
           (length && (tpi_is_digit(at[length]) || at[length] == '.')))
        length++;
    return length;
}

bool tpi_spells(const char *at, size_t length, const char *word) {
    size_t i = 0;
    while (i < length && word[i] && (tpi_is_letter(at[i]) ? at[i] | 0x20 : at[i]) == word[i])
        i++;
    return i == length && !word[i];
}

size_t tpi_plain_character(const char *at, char *plain) {
    *plain = *at;
    if (tpi_is_ascii(*at))
        return 1;
    uint32_t character = 0;
    size_t length = tpi_utf8_decode(at, &character);
    if (!length)
        return 1;
    for (size_t i = 0; i < TPI_COUNT(lookalikes); i++)
        if (character >= lookalikes[i].first && character <= lookalikes[i].last)
            *plain = lookalikes[i].plain;
    return length;
}

const char *tpi_lookalike_name(char plain) {
    return plain == ' '   ? "a non-breaking or invisible space"
           : plain == '-' ? "a long dash"
                          : "a curly quote";
}

const char *tpi_skip_spaces(const char *at) {
    for (;;) {
        char plain = 0;
        size_t length = tpi_plain_character(at, &plain);
        if (plain == '\n' || !tpi_is_blank(plain))
            return at;
        at += length;
    }
}
