#include "core/params/fortran.h"

#include "core/params/characters.h"
#include "core/params/number.h"

/* .true. or .F., with or without the last point. */
static const char *logical(const char *text) {
    size_t length = *text == '.' ? strlen(text + 1) : 0;
    int truth = length ? tpi_truth(text + 1, length - (text[length] == '.')) : -1;
    return truth < 0 ? NULL : truth ? "true" : "false";
}

/* Infinity or NaN as Fortran prints them, unless a key has that name. */
static const char *not_finite(const tpi_keyset *table, const char *text) {
    const char *name = text + (*text == '+' || *text == '-');
    size_t length = strlen(name);
    const char *plain = tpi_spells(name, length, "nan") ? "nan"
                        : !tpi_spells(name, length, "inf") && !tpi_spells(name, length, "infinity")
                            ? NULL
                        : *text == '-' ? "-inf"
                                       : "inf";
    const tpi_key *key = plain ? tpi_key_find(table, name) : NULL;
    return key && key->last ? NULL : plain;
}

/* Copies the number at `at` with e for a d or q, and without its _kind. Gives its end. */
static const char *put_number(tpi_text *out, const char *at, size_t length) {
    tpi_put_bytes(out, at, length);
    at += length;
    if ((*at | 0x20) == 'd' || (*at | 0x20) == 'q') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-'), *end = digits;
        while (tpi_is_digit(*end))
            end++;
        if (end == digits)
            return at;
        at += 1 + (at[1] == '+');
        tpi_printf(out, "e%.*s", (int)(end - at), at);
        at = end;
    }
    if (*at == '_' && (tpi_is_letter(at[1]) || tpi_is_digit(at[1])))
        while (tpi_is_letter(*at) || tpi_is_digit(*at) || *at == '_')
            at++;
    return at;
}

static void put_numbers(tpi_text *out, const char *at) {
    while (*at) {
        size_t number = tpi_decimal_length(at, false);
        size_t other = number ? 0 : TPI_MAX(tpi_name_length(at), 1);
        tpi_put_bytes(out, at, other);
        at = number ? put_number(out, at, number) : at + other;
    }
}

const char *tpi_from_fortran(const tpi_keyset *table, tpi_dialect dialect, const char *text,
                             tpi_text *out) {
    if (dialect == TPI_AMREX_ONLY)
        return text;
    const char *word = logical(text);
    if (word || dialect == TPI_WITH_LOGICALS || (word = not_finite(table, text)))
        return word && strcmp(word, text) != 0 ? word : text;
    put_numbers(tpi_emptied(out), text);
    return out->failed ? NULL : strcmp(tpi_text_string(out), text) != 0 ? out->data : text;
}
