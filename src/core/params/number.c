/* Number literals, read and written without the locale. */
#include "core/params/number.h"

#include "base/text.h"
#include "core/params/characters.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* No double needs more than 767 significant digits to be rounded correctly. */
enum { MOST_DIGITS = 780, HUGE_EXPONENT = 1000000000 };

void tpi_numbers_begin(tpi_host_state *host) {
    host->error = errno;
    feholdexcept(&host->environment);
    fesetround(FE_TONEAREST);
}

void tpi_numbers_end(const tpi_host_state *host) {
    fesetenv(&host->environment);
    errno = host->error;
}

static size_t count_digits(const char *at) {
    size_t length = 0;
    while (tpi_is_digit(at[length]))
        length++;
    return length;
}

size_t tpi_decimal_length(const char *at, bool integer) {
    size_t length = count_digits(at);
    if (integer && length && at[length] == '\'')
        return strspn(at, "0123456789'");
    if (at[length] == '.' && (length || tpi_is_digit(at[1])))
        length += 1 + count_digits(at + length + 1);
    if (!length || (at[length] | 0x20) != 'e')
        return length;
    size_t mark = at[length + 1] == '+' || at[length + 1] == '-' ? 2 : 1;
    size_t digits = count_digits(at + length + mark);
    return digits ? length + mark + digits : length;
}

/* A number as digits × 10^exponent. With no decimal point, strtod reads it alike in any locale. */
typedef struct decimal {
    char digits[MOST_DIGITS + 24];
    size_t count;
    int64_t exponent;
} decimal;

static int64_t read_exponent(const char *at, const char *end) {
    int64_t size = 0;
    for (const char *digit = at; digit < end; digit++)
        if (tpi_is_digit(*digit) && size < HUGE_EXPONENT)
            size = 10 * size + (*digit - '0');
    return at + 1 < end && at[1] == '-' ? -size : size;
}

static void split(const char *at, const char *end, decimal *number) {
    bool fraction = false, dropped = false;
    number->count = 0;
    number->exponent = 0;
    for (; at < end && (*at | 0x20) != 'e'; at++) {
        fraction |= *at == '.';
        if (!tpi_is_digit(*at))
            continue;
        number->exponent -= fraction;
        if (number->count == MOST_DIGITS) {
            number->exponent++;
            dropped |= *at != '0';
        } else if (number->count || *at != '0') {
            number->digits[number->count++] = *at;
        }
    }
    if (dropped)
        number->digits[MOST_DIGITS - 1] |= 1; /* a digit that is not 0 breaks a tie */
    number->exponent += read_exponent(at, end);
    for (; number->count && number->digits[number->count - 1] == '0'; number->count--)
        number->exponent++;
}

static tpi_number integer_value(const decimal *number, bool negative) {
    if (number->count && number->exponent < 0)
        return (tpi_number){.fault = "it has a fraction"};
    int64_t value = 0;
    size_t places = number->count ? number->count + (size_t)number->exponent : 0;
    for (size_t i = 0; i < places; i++) {
        int digit = i < number->count ? number->digits[i] - '0' : 0;
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, negative ? -digit : digit, &value))
            return (tpi_number){.fault = "it overflows 64 bits"};
    }
    return (tpi_number){.integer = value};
}

tpi_number tpi_decimal_value(const char *at, size_t length, bool integer) {
    decimal number;
    split(at, at + length, &number);
    if (integer && (memchr(at + 1, '+', length - 1) || memchr(at + 1, '-', length - 1)))
        return (tpi_number){.fault = "its exponent has a sign (write 1e3, not 1e+3)"};
    if (integer)
        return integer_value(&number, *at == '-');
    tpi_format(number.digits + number.count, sizeof number.digits - number.count, "e%lld",
               (long long)number.exponent);
    double size = number.count ? strtod(number.digits, NULL) : 0;
    return (tpi_number){.real = *at == '-' ? -size : size};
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
