#include "base/decimal.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A double has at most 767 digits, which are worked out in groups of nine. */
enum { GROUPS = 86, GROUP = 1000000000, GROUP_DIGITS = 9 };

/* The value is 0.DIGITS x 10^point. Digits past `count` are zeros. */
typedef struct digits {
    char digit[GROUPS * GROUP_DIGITS];
    int count;
    int point;
} digits;

/* Every digit of mantissa x 2^shift. As 2^-n is 5^n / 10^n, it only ever multiplies. */
static void expand(digits *d, uint64_t mantissa, int shift) {
    uint32_t group[GROUPS] = {(uint32_t)(mantissa % GROUP), (uint32_t)(mantissa / GROUP)};
    int used = 2;
    for (int left = shift < 0 ? -shift : shift; left;) {
        uint64_t factor = 1, carry = 0;
        for (; left && factor < GROUP; left--)
            factor *= shift < 0 ? 5 : 2;
        for (int i = 0; i < used || carry; i++, carry /= GROUP) {
            carry += group[i] * factor;
            group[i] = (uint32_t)(carry % GROUP);
            used = TPI_MAX(used, i + 1);
        }
    }
    d->count = 0;
    while (used--)
        for (uint32_t unit = GROUP / 10; unit; unit /= 10)
            if (d->count || group[used] >= unit)
                d->digit[d->count++] = (char)('0' + group[used] / unit % 10);
    d->point = d->count + TPI_MIN(shift, 0);
}

/* The same down to `decimals` places, and then a 1 if more would follow, which is all that rounding
 * needs. False if that takes more than one multiplication; for times and sizes it rarely does. */
static bool expand_briefly(digits *d, uint64_t mantissa, int shift, int decimals) {
    __extension__ unsigned __int128 scaled = mantissa;
    int dropped = -shift - decimals;
    if (!mantissa || decimals < 0 || decimals > 27 || dropped < 0 || dropped > 127)
        return false;
    uint64_t factor = 1;
    for (int i = 0; i < decimals; i++)
        factor *= 5;
    scaled *= factor;
    uint64_t whole = (uint64_t)(scaled >> dropped);
    if (!whole || whole != scaled >> dropped)
        return false;
    char text[20], *first = text + sizeof text;
    for (; whole; whole /= 10)
        *--first = (char)('0' + whole % 10);
    d->count = (int)(text + sizeof text - first);
    d->point = d->count - decimals;
    memcpy(d->digit, first, (size_t)d->count);
    d->digit[d->count++] = scaled >> dropped << dropped == scaled ? '0' : '1';
    return true;
}

/* Ties go to even. */
static void round_to(digits *d, int keep) {
    if (keep >= d->count || keep < 0) {
        d->count = keep < 0 ? 0 : d->count;
        return;
    }
    bool beyond = keep > 0 && (d->digit[keep - 1] & 1);
    for (int i = keep + 1; i < d->count; i++)
        beyond |= d->digit[i] != '0';
    bool up = d->digit[keep] > '5' || (d->digit[keep] == '5' && beyond);
    d->count = keep;
    if (!up)
        return;
    while (d->count && d->digit[d->count - 1] == '9')
        d->count--;
    if (d->count) {
        d->digit[d->count - 1]++;
    } else {
        d->digit[d->count++] = '1';
        d->point++;
    }
}

static void convert(digits *d, uint64_t bits, int wanted, bool after_point) {
    int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (biased ? 1ULL << 52 : 0);
    /* Without the zero bits at its end, a round number takes few multiplications. */
    int zeros = mantissa ? __builtin_ctzll(mantissa) : 1074;
    int shift = TPI_MAX(biased, 1) - 1075;
    int least_exponent = (biased - 1023) * 30103 / 100000 - (biased < 1023); /* of ten */
    if (!expand_briefly(d, mantissa, shift, after_point ? wanted + 1 : wanted - least_exponent))
        expand(d, mantissa ? mantissa >> zeros : 0, shift + zeros);
    round_to(d, wanted + (after_point ? d->point : 0));
    while (d->count && d->digit[d->count - 1] == '0')
        d->count--;
    if (!d->count)
        d->point = 1;
}

static char *put_fixed(char *at, const digits *d, int point, int decimals) {
    for (int i = TPI_MIN(point - 1, 0); i < point + decimals; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = (char)(i >= 0 && i < d->count ? d->digit[i] : '0');
    }
    return at;
}

static char *put_scientific(char *at, const digits *d, int decimals) {
    int exponent = d->point - 1, size = exponent < 0 ? -exponent : exponent;
    at = put_fixed(at, d, 1, decimals);
    *at++ = 'e';
    *at++ = exponent < 0 ? '-' : '+';
    if (size >= 100)
        *at++ = (char)('0' + size / 100);
    *at++ = (char)('0' + size / 10 % 10);
    *at++ = (char)('0' + size % 10);
    return at;
}

size_t tpi_decimal(char text[TPI_DECIMAL_BYTES], double value, char style, int precision) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    char *at = text;
    if (bits >> 63)
        *at++ = '-';
    if ((bits >> 52 & 0x7ff) == 0x7ff)
        return (size_t)(stpcpy(at, bits << 12 ? "nan" : "inf") - text);

    digits d;
    precision = TPI_MIN(precision, TPI_DECIMAL_MAX_PRECISION);
    if (style == 'f') {
        convert(&d, bits, precision, true);
        at = put_fixed(at, &d, d.point, precision);
    } else if (style == 'e') {
        convert(&d, bits, precision + 1, false);
        at = put_scientific(at, &d, precision);
    } else {
        precision = TPI_MAX(precision, 1);
        convert(&d, bits, precision, false);
        if (d.point < -3 || d.point > precision)
            at = put_scientific(at, &d, d.count - 1);
        else
            at = put_fixed(at, &d, d.point, TPI_MAX(d.count - d.point, 0));
    }
    return (size_t)(at - text);
}
