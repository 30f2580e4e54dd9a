#include "base/decimal.h"

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LIMBS = 36, GROUP = 1000000000, GROUP_DIGITS = 9 };

/* The value is 0.DIGITS x 10^point. Digits past `count` are zeros, unless `inexact`. */
typedef struct digits {
    char digit[TPI_DECIMAL_BYTES];
    int count;
    int point;
    bool inexact;
} digits;

/* Stores mantissa x 2^shift, lowest limb first. */
static void spread(uint32_t limb[LIMBS], uint64_t mantissa, int shift) {
    int at = shift / 32, bits = shift % 32;
    limb[at] = (uint32_t)(mantissa << bits);
    limb[at + 1] = (uint32_t)(mantissa >> (32 - bits));
    limb[at + 2] = bits ? (uint32_t)(mantissa >> (64 - bits)) : 0;
}

static void append_group(digits *d, uint32_t group) {
    for (uint32_t unit = GROUP / 10; unit; unit /= 10) {
        char digit = (char)('0' + group / unit % 10);
        if (d->count || digit != '0')
            d->digit[d->count++] = digit;
        else
            d->point--;
    }
}

static void append_whole(digits *d, uint64_t mantissa, int shift) {
    uint32_t limb[LIMBS] = {0}, group[LIMBS];
    int groups = 0;
    spread(limb, mantissa, shift);
    for (int used = shift / 32 + 3; used > 0;) {
        uint64_t rest = 0;
        for (int i = used - 1; i >= 0; i--) {
            rest = rest << 32 | limb[i];
            limb[i] = (uint32_t)(rest / GROUP);
            rest %= GROUP;
        }
        group[groups++] = (uint32_t)rest;
        while (used > 0 && !limb[used - 1])
            used--;
    }
    d->point = groups * GROUP_DIGITS;
    while (groups)
        append_group(d, group[--groups]);
}

/* Appends digits of fraction / 2^bits until the one that decides the rounding is known. */
static void append_fraction(digits *d, uint64_t fraction, int bits, int wanted, bool after_point) {
    uint32_t limb[LIMBS] = {0};
    int used = (bits + 31) / 32;
    spread(limb, fraction, used * 32 - bits);
    d->inexact = fraction != 0;
    while (d->inexact && d->count - (after_point ? d->point : 0) <= wanted) {
        uint64_t carry = 0;
        d->inexact = false;
        for (int i = 0; i < used; i++) {
            carry += (uint64_t)limb[i] * GROUP;
            limb[i] = (uint32_t)carry;
            carry >>= 32;
            d->inexact |= limb[i] != 0;
        }
        append_group(d, (uint32_t)carry);
    }
}

/* Ties go to even. */
static void round_to(digits *d, int keep) {
    if (keep >= d->count || keep < 0) {
        d->count = keep < 0 ? 0 : d->count;
        return;
    }
    bool beyond = d->inexact || (keep > 0 && (d->digit[keep - 1] & 1));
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
    int shift = TPI_MAX(biased, 1) - 1075;
    d->count = d->point = 0;
    d->inexact = false;
    if (shift >= 0) {
        append_whole(d, mantissa, shift);
    } else {
        if (shift > -53) {
            append_whole(d, mantissa >> -shift, 0);
            mantissa &= (1ULL << -shift) - 1;
        }
        append_fraction(d, mantissa, -shift, wanted, after_point);
    }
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
