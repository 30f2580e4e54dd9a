/* The operators and functions of expressions. */
#include "base/compiler.h"
#include "core/params/number.h"

#include <math.h>
#include <string.h>

/* jn and yn take time in proportion to their order. */
#define HIGHEST_ORDER 10000.0

static const tpi_number overflow = {.fault = "it overflows 64 bits"};
static const tpi_number division_by_zero = {.fault = "it divides by zero"};

static double apply_real(tpi_operator operation, double a, double b) {
    switch (operation) {
    case TPI_OR:
        return a != 0 || b != 0;
    case TPI_AND:
        return a != 0 && b != 0;
    case TPI_LESS:
        return a < b;
    case TPI_GREATER:
        return a > b;
    case TPI_AT_MOST:
        return a <= b;
    case TPI_AT_LEAST:
        return a >= b;
    case TPI_EQUAL:
        return a == b;
    case TPI_UNEQUAL:
        return a != b;
    case TPI_ADD:
        return a + b;
    case TPI_SUBTRACT:
        return a - b;
    case TPI_MULTIPLY:
        return a * b;
    case TPI_POWER:
        return pow(a, b);
    default:
        return a / b;
    }
}

static tpi_number integer_power(int64_t base, int64_t exponent) {
    if (exponent < 0 && base == 0)
        return division_by_zero;
    if (exponent < 0)
        return (tpi_number){.integer = base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0};
    int64_t result = 1;
    for (; exponent; exponent /= 2)
        if ((exponent % 2 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return overflow;
    return (tpi_number){.integer = result};
}

static tpi_number integer_quotient(int64_t a, int64_t b, bool round_down) {
    if (b == 0)
        return division_by_zero;
    if (a == INT64_MIN && b == -1)
        return overflow;
    return (tpi_number){.integer = a / b - (round_down && a % b != 0 && (a < 0) != (b < 0))};
}

static tpi_number apply_integer(tpi_operator operation, int64_t a, int64_t b) {
    tpi_number result = {0};
    switch (operation) {
    case TPI_ADD:
        return __builtin_add_overflow(a, b, &result.integer) ? overflow : result;
    case TPI_SUBTRACT:
        return __builtin_sub_overflow(a, b, &result.integer) ? overflow : result;
    case TPI_MULTIPLY:
        return __builtin_mul_overflow(a, b, &result.integer) ? overflow : result;
    case TPI_DIVIDE:
    case TPI_FLOOR_DIVIDE:
        return integer_quotient(a, b, operation == TPI_FLOOR_DIVIDE);
    case TPI_POWER:
        return integer_power(a, b);
    case TPI_OR:
    case TPI_AND:
        return (tpi_number){.integer = apply_real(operation, a != 0, b != 0) != 0};
    default: /* a comparison, which depends only on the order of the two */
        return (tpi_number){.integer = apply_real(operation, a > b, a < b) != 0};
    }
}

tpi_number tpi_apply(tpi_operator operation, tpi_number a, tpi_number b, bool integer) {
    if (a.fault || b.fault)
        return a.fault ? a : b;
    if (integer)
        return apply_integer(operation, a.integer, b.integer);
    return (tpi_number){.real = apply_real(operation, a.real, b.real)};
}

tpi_number tpi_negate(tpi_number a, bool integer) {
    if (integer)
        return tpi_apply(TPI_SUBTRACT, (tpi_number){0}, a, true);
    a.real = -a.real;
    return a;
}

/* Both complete elliptic integrals of modulus k, by the arithmetic-geometric mean. */
static double elliptic(double k, bool second_kind) {
    if (fabs(k) == 1)
        return second_kind ? 1 : (double)INFINITY;
    double a = 1, g = sqrt((1 - k) * (1 + k)), weight = 0.5, sum = weight * k * k;
    for (int step = 0; step < 12; step++) {
        double half_gap = (a - g) / 2;
        g = sqrt(a * g);
        a -= half_gap;
        weight *= 2;
        sum += weight * half_gap * half_gap;
    }
    return M_PI / (2 * a) * (second_kind ? 1 - sum : 1);
}

static double elliptic_first(double k) {
    return elliptic(k, false);
}

static double elliptic_second(double k) {
    return elliptic(k, true);
}

static double bessel_j(double order, double x) {
    return jn((int)order, x);
}

static double bessel_y(double order, double x) {
    return yn((int)order, x);
}

static double heaviside(double x, double at_zero) {
    return x < 0 ? 0 : x > 0 ? 1 : at_zero;
}

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static tpi_number integer_abs(const tpi_number *x) {
    return x->integer < 0 ? tpi_negate(*x, true) : *x;
}

static tpi_number integer_min(const tpi_number *x) {
    return x[x[1].integer < x[0].integer];
}

static tpi_number integer_max(const tpi_number *x) {
    return x[x[1].integer > x[0].integer];
}

#define ONE(name, function)                                                                        \
    { name, 1, function, NULL, NULL }
#define TWO(name, function)                                                                        \
    { name, 2, NULL, function, NULL }

static const tpi_math_function functions[] = {
    {"if", 3, NULL, NULL, NULL},
    {"abs", 1, fabs, NULL, integer_abs},
    {"iabs", 1, NULL, NULL, integer_abs},
    {"min", 2, NULL, lesser, integer_min},
    {"max", 2, NULL, greater, integer_max},
    ONE("sqrt", sqrt),
    ONE("exp", exp),
    ONE("log", log),
    ONE("log10", log10),
    ONE("sin", sin),
    ONE("cos", cos),
    ONE("tan", tan),
    ONE("asin", asin),
    ONE("acos", acos),
    ONE("atan", atan),
    ONE("sinh", sinh),
    ONE("cosh", cosh),
    ONE("tanh", tanh),
    ONE("asinh", asinh),
    ONE("acosh", acosh),
    ONE("atanh", atanh),
    ONE("fabs", fabs),
    ONE("floor", floor),
    ONE("ceil", ceil),
    ONE("erf", erf),
    ONE("comp_ellint_1", elliptic_first),
    ONE("comp_ellint_2", elliptic_second),
    TWO("pow", pow),
    TWO("atan2", atan2),
    TWO("fmod", fmod),
    TWO("heaviside", heaviside),
    TWO("jn", bessel_j),
    TWO("yn", bessel_y),
};

const tpi_math_function *tpi_function_named(const char *name, size_t length, bool integer) {
    for (const tpi_math_function *f = functions; f < functions + TPI_COUNT(functions); f++)
        if (f->name[0] == name[0] && strncmp(f->name, name, length) == 0 && !f->name[length])
            return f->arguments == 3 || (integer ? f->integer != NULL : f->one || f->two) ? f
                                                                                          : NULL;
    return NULL;
}

tpi_number tpi_call(const tpi_math_function *function, const tpi_number *arguments, bool integer) {
    const tpi_number *x = arguments;
    if (x[0].fault)
        return x[0];
    if (function->arguments == 3)
        return (integer ? x[0].integer != 0 : x[0].real != 0) ? x[1] : x[2];
    if (function->arguments == 2 && x[1].fault)
        return x[1];
    if (integer)
        return function->integer(x);
    if ((function->two == bessel_j || function->two == bessel_y) &&
        !(fabs(x[0].real) <= HIGHEST_ORDER))
        return (tpi_number){.fault = "a Bessel function's order is over the limit of 10000"};
    return (tpi_number){.real = function->one ? function->one(x[0].real)
                                              : function->two(x[0].real, x[1].real)};
}
