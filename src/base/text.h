/* Building text without stdio, malloc or the locale, so that a signal handler can. */
#ifndef TPI_BASE_TEXT_H
#define TPI_BASE_TEXT_H

#include "base/compiler.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty text that grows as needed. */
typedef struct tpi_text {
    char *data;
    size_t length;
    size_t capacity;
    bool fixed;  /* the caller's buffer */
    bool failed; /* something did not fit or memory ran out; check once, at the end */
} tpi_text;

/* A text in `buffer`, which is cut short if it is full. `bytes` is at least 1. */
tpi_text tpi_text_in(char *buffer, size_t bytes);
void tpi_text_release(tpi_text *text);
/* Terminated, and never NULL. */
const char *tpi_text_string(const tpi_text *text);
/* Drops everything after the first `length` bytes. */
void tpi_text_cut(tpi_text *text, size_t length);

void tpi_put_bytes(tpi_text *text, const char *bytes, size_t count);
void tpi_put(tpi_text *text, const char *string);
void tpi_put_repeated(tpi_text *text, char byte, size_t count);

/* printf's d, u, x, c, s, p, e, f and g, with the flags -, + and 0, widths and precisions (* too),
 * and the sizes l, ll and z. */
void tpi_printf(tpi_text *text, const char *format, ...) TPI_PRINTF(2, 3);
void tpi_vprintf(tpi_text *text, const char *format, va_list arguments) TPI_PRINTF(2, 0);

/* Like snprintf; gives `buffer`. */
char *tpi_format(char *buffer, size_t bytes, const char *format, ...) TPI_PRINTF(3, 4);

#endif
