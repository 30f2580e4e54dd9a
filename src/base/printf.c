/* The printf of text.h. */
#include "base/decimal.h"
#include "base/text.h"

#include <stdint.h>
#include <string.h>

typedef struct conversion {
    bool left, plus, zeros;
    int width;
    int precision; /* negative if not given */
    bool wide;     /* l, ll or z */
    char letter;
} conversion;

static int read_count(const char **at, va_list *arguments) {
    if (**at == '*') {
        ++*at;
        return va_arg(*arguments, int);
    }
    int count = 0;
    while (**at >= '0' && **at <= '9')
        count = count * 10 + *(*at)++ - '0';
    return count;
}

static const char *read_conversion(const char *at, conversion *c, va_list *arguments) {
    *c = (conversion){.precision = -1};
    for (; *at == '-' || *at == '+' || *at == '0'; at++)
        *(*at == '-' ? &c->left : *at == '+' ? &c->plus : &c->zeros) = true;
    c->width = read_count(&at, arguments);
    if (c->width < 0) {
        c->left = true;
        c->width = -c->width;
    }
    if (*at == '.') {
        at++;
        c->precision = read_count(&at, arguments);
    }
    for (; *at == 'l' || *at == 'z'; at++)
        c->wide = true;
    c->letter = *at;
    return *at ? at + 1 : at;
}

static void put_padded(tpi_text *text, const conversion *c, const char *sign, const char *body,
                       size_t length) {
    size_t used = length + (*sign != '\0');
    size_t padding = (size_t)c->width > used ? (size_t)c->width - used : 0;
    tpi_put_repeated(text, ' ', c->left || c->zeros ? 0 : padding);
    tpi_put_bytes(text, sign, used - length);
    tpi_put_repeated(text, '0', !c->left && c->zeros ? padding : 0);
    tpi_put_bytes(text, body, length);
    tpi_put_repeated(text, ' ', c->left ? padding : 0);
}

static void put_integer(tpi_text *text, const conversion *c, const char *sign, uint64_t value) {
    char digits[24];
    size_t first = sizeof digits;
    bool hex = c->letter == 'x' || c->letter == 'p';
    do {
        digits[--first] = "0123456789abcdef"[hex ? value % 16 : value % 10];
        value = hex ? value / 16 : value / 10;
    } while (value);
    put_padded(text, c, sign, digits + first, sizeof digits - first);
}

_Static_assert(sizeof(size_t) == sizeof(long long),
               "every size is read as ll: 64-bit systems only");

static void put_signed(tpi_text *text, const conversion *c, va_list *arguments) {
    long long value = c->wide ? va_arg(*arguments, long long) : va_arg(*arguments, int);
    const char *sign = value < 0 ? "-" : c->plus ? "+" : "";
    put_integer(text, c, sign, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void put_double(tpi_text *text, const conversion *c, double value) {
    char digits[TPI_DECIMAL_BYTES];
    size_t length = tpi_decimal(digits, value, c->letter, c->precision < 0 ? 6 : c->precision);
    size_t minus = digits[0] == '-';
    put_padded(text, c, minus ? "-" : c->plus ? "+" : "", digits + minus, length - minus);
}

static void put_string(tpi_text *text, const conversion *c, const char *string) {
    string = string ? string : "(null)";
    size_t length = c->precision < 0 ? strlen(string) : strnlen(string, (size_t)c->precision);
    put_padded(text, c, "", string, length);
}

static void put_conversion(tpi_text *text, const conversion *c, va_list *arguments) {
    switch (c->letter) {
    case 'd':
        put_signed(text, c, arguments);
        break;
    case 'u':
    case 'x':
        put_integer(text, c, "",
                    c->wide ? va_arg(*arguments, unsigned long long)
                            : va_arg(*arguments, unsigned));
        break;
    case 'p':
        tpi_put(text, "0x");
        put_integer(text, c, "", (uintptr_t)va_arg(*arguments, void *));
        break;
    case 'e':
    case 'f':
    case 'g':
        put_double(text, c, va_arg(*arguments, double));
        break;
    case 's':
        put_string(text, c, va_arg(*arguments, const char *));
        break;
    case 'c':
        put_padded(text, c, "", &(char){(char)va_arg(*arguments, int)}, 1);
        break;
    default:
        tpi_put(text, "%");
    }
}

void tpi_vprintf(tpi_text *text, const char *format, va_list arguments) {
    va_list rest;
    va_copy(rest, arguments);
    for (const char *percent; (percent = strchr(format, '%'));) {
        conversion c;
        tpi_put_bytes(text, format, (size_t)(percent - format));
        format = read_conversion(percent + 1, &c, &rest);
        put_conversion(text, &c, &rest);
    }
    tpi_put(text, format);
    va_end(rest);
}

void tpi_printf(tpi_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(text, format, arguments);
    va_end(arguments);
}

char *tpi_format(char *buffer, size_t bytes, const char *format, ...) {
    tpi_text text = tpi_text_in(buffer, bytes);
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&text, format, arguments);
    va_end(arguments);
    return buffer;
}
