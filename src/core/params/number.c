/* Number literals, read and written without the locale. */
#include "core/params/number.h"

#include "base/text.h"
#include "core/params/characters.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"

void tpi_numbers_begin(tpi_host_state *host) {
    host->error = errno;
    feholdexcept(&host->environment);
    fesetround(FE_TONEAREST);
}

void tpi_numbers_end(const tpi_host_state *host) {
    fesetenv(&host->environment);
    errno = host->error;
}

size_t tpi_decimal_length(const char *at, bool integer) {
    size_t length = strspn(at, DIGITS);
    if (integer && length && at[length] == '\'')
        return strspn(at, DIGITS "'");
    if (at[length] == '.' && (length || tpi_is_digit(at[1])))
        length += 1 + strspn(at + length + 1, DIGITS);
    if (!length || (at[length] | 0x20) != 'e')
        return length;
    size_t mark = at[length + 1] == '+' || at[length + 1] == '-' ? 2 : 1;
    size_t digits = strspn(at + length + mark, DIGITS);
    return digits ? length + mark + digits : length;
}

/* Digit by digit, because a double cannot hold every integer: 2.50e1 is 25. */
static tpi_number integer_value(const char *at, size_t length) {
    size_t mantissa = 0;
    while (mantissa < length && !tpi_is_letter(at[mantissa]))
        mantissa++;
    if (mantissa < length && !tpi_is_digit(at[mantissa + 1]))
        return (tpi_number){.fault = "its exponent has a sign (write 1e3, not 1e+3)"};
    long shift = mantissa < length ? strtol(at + mantissa + 1, NULL, 10) : 0;
    int64_t value = 0, sign = *at == '-' ? -1 : 1;
    bool after_point = false, overflows = false;
    for (const char *digit = at; digit < at + mantissa; digit++) {
        after_point |= *digit == '.';
        if (!tpi_is_digit(*digit))
            continue;
        if (!after_point || shift-- > 0)
            overflows |= __builtin_mul_overflow(value, 10, &value) ||
                         __builtin_add_overflow(value, sign * (*digit - '0'), &value);
        else if (*digit != '0')
            return (tpi_number){.fault = "it has a fraction"};
    }
    for (; shift > 0 && value && !overflows; shift--)
        overflows = __builtin_mul_overflow(value, 10, &value);
    return overflows ? (tpi_number){.fault = "it overflows 64 bits"}
                     : (tpi_number){.integer = value};
}

tpi_number tpi_decimal_value(const char *at, size_t length, bool integer) {
    if (integer)
        return integer_value(at, length);
    /* The C locale is built in, so this allocates nothing and cannot fail. */
    return (tpi_number){.real = strtod_l(at, NULL, newlocale(LC_ALL_MASK, "C", (locale_t)0))};
}

int tpi_truth(const char *text, size_t length) {
    if (tpi_spells(text, length, "true") || tpi_spells(text, length, "t"))
        return 1;
    return tpi_spells(text, length, "false") || tpi_spells(text, length, "f") ? 0 : -1;
}

static bool is_decimal(const char *text, size_t length, bool integer) {
    size_t sign = length && (*text == '-' || *text == '+');
    return length > sign && tpi_decimal_length(text + sign, integer) == length - sign;
}

bool tpi_is_literal(const char *text, size_t length) {
    return is_decimal(text, length, false) || tpi_truth(text, length) >= 0;
}

bool tpi_read_literal(const char *text, bool integer, tpi_number *value) {
    size_t length = strlen(text);
    int truth = tpi_truth(text, length);
    if (is_decimal(text, length, integer))
        *value = tpi_decimal_value(text, length, integer);
    else if (truth >= 0)
        *value = (tpi_number){.real = truth, .integer = truth};
    else if (!integer && strcmp(text + (*text == '-'), "inf") == 0)
        *value = (tpi_number){.real = *text == '-' ? -(double)INFINITY : (double)INFINITY};
    else if (!integer && strcmp(text, "nan") == 0)
        *value = (tpi_number){.real = (double)NAN};
    else
        return false;
    return true;
}

const char *tpi_real_text(char text[TPI_REAL_BYTES], double value) {
    tpi_host_state host;
    tpi_numbers_begin(&host);
    tpi_format(text, TPI_REAL_BYTES, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    for (int digits = 15; digits <= 17 && isfinite(value); digits++) {
        tpi_format(text, TPI_REAL_BYTES, "%.*g", digits, value);
        if (tpi_decimal_value(text, strlen(text), false).real == value)
            break;
    }
    tpi_numbers_end(&host);
    return text;
}
