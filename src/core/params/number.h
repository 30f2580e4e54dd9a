/* Number literals, and the arithmetic of expressions: real, or in 64-bit integers. */
#ifndef TPI_PARAMS_NUMBER_H
#define TPI_PARAMS_NUMBER_H

#include <fenv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tpi_number {
    double real;
    int64_t integer;
    const char *fault; /* why an integer has no value; if() can still pass it over */
} tpi_number;

/* Between these two, reals neither trap nor follow the host's rounding. errno and the host's
 * floating-point flags come back as they were. All that touches a real belongs between them. */
typedef struct tpi_host_state {
    fenv_t environment;
    int error;
} tpi_host_state;
void tpi_numbers_begin(tpi_host_state *host);
void tpi_numbers_end(const tpi_host_state *host);

/* The length of the unsigned decimal at `at`; 0 if there is none. */
size_t tpi_decimal_length(const char *at, bool integer);
/* Of the `length` bytes at `at`: a decimal, perhaps signed. */
tpi_number tpi_decimal_value(const char *at, size_t length, bool integer);

/* 1 for true or t, 0 for false or f, in any letter case; otherwise -1. */
int tpi_truth(const char *text, size_t length);
/* Whether the text is a decimal or a truth value. */
bool tpi_is_literal(const char *text, size_t length);
/* The same, inf and nan too, and its value. */
bool tpi_read_literal(const char *text, bool integer, tpi_number *value);

enum { TPI_REAL_BYTES = 32 };
/* Short text that reads back as `value`; gives `text`. */
const char *tpi_real_text(char text[TPI_REAL_BYTES], double value);

typedef enum tpi_operator {
    TPI_OR,
    TPI_AND,
    TPI_LESS,
    TPI_GREATER,
    TPI_AT_MOST,
    TPI_AT_LEAST,
    TPI_EQUAL,
    TPI_UNEQUAL,
    TPI_ADD,
    TPI_SUBTRACT,
    TPI_MULTIPLY,
    TPI_DIVIDE,
    TPI_FLOOR_DIVIDE,
    TPI_POWER
} tpi_operator;

tpi_number tpi_apply(tpi_operator operation, tpi_number a, tpi_number b, bool integer);
tpi_number tpi_negate(tpi_number a, bool integer);

typedef struct tpi_math_function {
    const char *name;
    size_t arguments;
    double (*one)(double);
    double (*two)(double, double);
    tpi_number (*integer)(const tpi_number *arguments);
} tpi_math_function;

/* NULL if this arithmetic has no such function. */
const tpi_math_function *tpi_function_named(const char *name, size_t length, bool integer);
tpi_number tpi_call(const tpi_math_function *function, const tpi_number *arguments, bool integer);

#endif
