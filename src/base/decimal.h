/* Doubles as decimal text, rounded exactly as printf rounds them. Only integer arithmetic is used:
 * no locale, no allocation and no floating-point trap. */
#ifndef TPI_BASE_DECIMAL_H
#define TPI_BASE_DECIMAL_H

#include <stddef.h>

enum { TPI_DECIMAL_MAX_PRECISION = 40, TPI_DECIMAL_BYTES = 400 };

/* `style` is 'e', 'f' or 'g'. Gives the length; the text is not terminated. */
size_t tpi_decimal(char text[TPI_DECIMAL_BYTES], double value, char style, int precision);

#endif
