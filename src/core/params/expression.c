#include "core/params/expression.h"

#include "base/compiler.h"
#include "core/params/characters.h"

#include <math.h>
#include <string.h>

#define DEEPEST 256
#define MOST_LOCALS 256
#define QUOTED_(number) #number
#define QUOTED(number) QUOTED_(number)

enum { LOOSEST = 1, COMPARISON = 3, UNARY = 6, POWER = 7 };

/* Longer spellings come first. */
static const struct spelling {
    char text[4];
    tpi_operator operation;
    int level;
} spellings[] = {
    {"**", TPI_POWER, POWER},
    {"^", TPI_POWER, POWER},
    {"//", TPI_FLOOR_DIVIDE, 5},
    {"*", TPI_MULTIPLY, 5},
    {"/", TPI_DIVIDE, 5},
    {"+", TPI_ADD, 4},
    {"-", TPI_SUBTRACT, 4},
    {"<=", TPI_AT_MOST, COMPARISON},
    {">=", TPI_AT_LEAST, COMPARISON},
    {"==", TPI_EQUAL, COMPARISON},
    {"!=", TPI_UNEQUAL, COMPARISON},
    {"<", TPI_LESS, COMPARISON},
    {">", TPI_GREATER, COMPARISON},
    {"and", TPI_AND, 2},
    {"or", TPI_OR, LOOSEST},
};

typedef struct local {
    const char *name;
    size_t length;
    tpi_number value;
} local;

typedef struct formula {
    tpi_expression *expression;
    const char *at;
    int depth;
    local *locals;
    size_t local_count;
} formula;

static bool failed(const formula *f) {
    return f->expression->fault.status != TP_OK;
}

static tpi_number fail(formula *f, tp_status status, size_t subject_bytes, const char *why) {
    if (!failed(f))
        f->expression->fault = (tpi_fault){status, why, f->at, subject_bytes};
    return (tpi_number){0};
}

static char peek(formula *f) {
    while (*f->at == ' ' || *f->at == '\t')
        f->at++;
    return *f->at;
}

static bool accept(formula *f, char c) {
    bool found = peek(f) == c;
    f->at += found;
    return found;
}

static tpi_number unexpected(formula *f) {
    char plain = 0;
    if (!peek(f))
        return fail(f, TP_BAD_VALUE, 0, "it ends too soon");
    size_t length = tpi_plain_character(f->at, &plain);
    if (!tpi_is_ascii(*f->at) && tpi_is_ascii(plain))
        return fail(f, TP_BAD_VALUE, length,
                    plain == ' '   ? "is a non-breaking space"
                    : plain == '-' ? "is a long dash, not a minus sign"
                                   : "is a curly quote");
    bool exponent =
        (*f->at | 0x20) == 'd' && (tpi_is_digit(f->at[1]) || f->at[1] == '-' || f->at[1] == '+');
    return fail(f, TP_BAD_VALUE, strlen(f->at),
                exponent ? "is a Fortran exponent; write e for d" : "is not expected there");
}

static const struct spelling *next_operator(formula *f) {
    char c = peek(f);
    for (const struct spelling *s = spellings; s < spellings + TPI_COUNT(spellings); s++)
        if (s->text[0] == c && strncmp(f->at, s->text, strlen(s->text)) == 0 &&
            (!tpi_is_letter(c) || tpi_name_length(f->at) == strlen(s->text)))
            return s;
    return NULL;
}

static local *find_local(const formula *f, const char *name, size_t length) {
    for (local *l = f->locals; l < f->locals + f->local_count; l++)
        if (l->length == length && memcmp(l->name, name, length) == 0)
            return l;
    return NULL;
}

static tpi_number read_level(formula *f, int level);

static tpi_number read_call(formula *f, const tpi_math_function *function) {
    const char *name = f->at;
    tpi_number arguments[3] = {{0}};
    f->at += strlen(function->name);
    bool fits = accept(f, '(');
    for (size_t i = 0; fits && i < function->arguments; i++) {
        arguments[i] = read_level(f, LOOSEST);
        if (peek(f) != ',' && peek(f) != ')')
            return unexpected(f);
        fits = accept(f, i + 1 < function->arguments ? ',' : ')');
    }
    if (fits)
        return tpi_call(function, arguments, f->expression->integer);
    static const char *const why[] = {"is a function of one argument",
                                      "is a function of two arguments",
                                      "is a function of three arguments"};
    f->at = name;
    return fail(f, TP_BAD_VALUE, strlen(function->name), why[function->arguments - 1]);
}

static tpi_number read_name(formula *f, size_t length) {
    tpi_expression *expression = f->expression;
    const char *name = f->at;
    const tpi_math_function *function = tpi_function_named(name, length, expression->integer);
    if (function)
        return read_call(f, function);
    if (name[length] == '(')
        return fail(f, TP_BAD_VALUE, length,
                    expression->integer ? "is not an integer function" : "is not a function");
    f->at += length;
    const local *known = find_local(f, name, length);
    tpi_number value = known ? known->value : (tpi_number){0};
    if (!known)
        expression->resolve(expression, name, length, &value);
    return value;
}

static tpi_number read_operand(formula *f) {
    bool integer = f->expression->integer;
    if (accept(f, '-'))
        return tpi_negate(read_level(f, UNARY), integer);
    if (accept(f, '+'))
        return read_level(f, UNARY);
    if (accept(f, '(')) {
        tpi_number value = read_level(f, LOOSEST);
        return accept(f, ')') ? value : unexpected(f);
    }
    size_t length = tpi_decimal_length(f->at, integer);
    if (length) {
        tpi_number value = tpi_decimal_value(f->at, length, integer);
        if (value.fault)
            return fail(f, TP_BAD_VALUE, length, "is not a 64-bit integer");
        f->at += length;
        return value;
    }
    length = tpi_name_length(f->at);
    return length && !next_operator(f) ? read_name(f, length) : unexpected(f);
}

static tpi_number apply(const formula *f, tpi_operator operation, tpi_number a, tpi_number b) {
    tpi_number result = tpi_apply(operation, a, b, f->expression->integer);
    f->expression->indeterminate |=
        isnan(result.real) && !isnan(a.real) && !isnan(b.real) && operation != TPI_POWER;
    return result;
}

/* Reads operators of `level` and tighter. Only nesting recurses: a long sum is a loop. */
static tpi_number read_level(formula *f, int level) {
    if (failed(f) || f->depth > DEEPEST)
        return fail(f, TP_OVER_LIMIT, 0,
                    "it is nested over the limit of " QUOTED(DEEPEST) " levels");
    f->depth++;
    tpi_number left = read_operand(f), compared = {0};
    bool chained = false;
    for (const struct spelling *s; !failed(f) && (s = next_operator(f)) && s->level >= level;) {
        if (s->operation == TPI_FLOOR_DIVIDE && !f->expression->integer)
            return fail(f, TP_BAD_VALUE, 2,
                        "divides only integers; AMReX would ignore all that follows it");
        f->at += strlen(s->text);
        tpi_number right = read_level(f, s->level == POWER ? UNARY : s->level + 1);
        if (chained && s->level == COMPARISON)
            left = apply(f, TPI_AND, left, apply(f, s->operation, compared, right));
        else
            left = apply(f, s->operation, left, right);
        chained = s->level == COMPARISON;
        compared = right;
    }
    f->depth--;
    return left;
}

/* Reads `name = value;`, if that comes next. */
static bool read_assignment(formula *f) {
    peek(f);
    const char *name = f->at;
    size_t length = tpi_name_length(name);
    const char *after = name + length + strspn(name + length, " \t");
    if (!length || after[0] != '=' || after[1] == '=' || next_operator(f) ||
        tpi_function_named(name, length, f->expression->integer))
        return false;
    f->at = after + 1;
    tpi_number value = read_level(f, LOOSEST);
    local *slot = find_local(f, name, length);
    if (!accept(f, ';'))
        unexpected(f);
    else if (!slot && f->local_count == MOST_LOCALS)
        fail(f, TP_OVER_LIMIT, 0, "it is over the limit of " QUOTED(MOST_LOCALS) " local names");
    else
        *(slot ? slot : &f->locals[f->local_count++]) = (local){name, length, value};
    return !failed(f);
}

tpi_number tpi_evaluate_text(tpi_expression *expression, const char *text) {
    local locals[MOST_LOCALS];
    formula f = {.expression = expression, .at = text, .locals = locals};
    if (!peek(&f))
        return fail(&f, TP_BAD_VALUE, 0, "it is empty");
    while (read_assignment(&f))
        f.at += strspn(f.at, "; \t");
    tpi_number value = read_level(&f, LOOSEST);
    accept(&f, ';');
    if (peek(&f))
        return unexpected(&f);
    return value.fault ? fail(&f, TP_BAD_VALUE, 0, value.fault) : value;
}
