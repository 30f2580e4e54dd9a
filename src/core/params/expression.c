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

typedef struct reading {
    tpi_expression *expression;
    const char *at;
    int depth;
    local *locals;
    size_t local_count;
} reading;

static bool failed(const reading *r) {
    return r->expression->fault.status != TP_OK;
}

static tpi_number fail(reading *r, tp_status status, size_t subject_bytes, const char *why) {
    if (!failed(r))
        r->expression->fault = (tpi_fault){status, why, r->at, subject_bytes};
    return (tpi_number){0};
}

static char peek(reading *r) {
    while (*r->at == ' ' || *r->at == '\t')
        r->at++;
    return *r->at;
}

static bool accept(reading *r, char c) {
    bool found = peek(r) == c;
    r->at += found;
    return found;
}

static tpi_number unexpected(reading *r) {
    char plain = 0;
    if (!peek(r))
        return fail(r, TP_BAD_VALUE, 0, "it ends too soon");
    size_t length = tpi_plain_character(r->at, &plain);
    if (!tpi_is_ascii(*r->at) && tpi_is_ascii(plain))
        return fail(r, TP_BAD_VALUE, length,
                    plain == ' '   ? "is a non-breaking space"
                    : plain == '-' ? "is a long dash, not a minus sign"
                                   : "is a curly quote");
    bool exponent =
        (*r->at | 0x20) == 'd' && (tpi_is_digit(r->at[1]) || r->at[1] == '-' || r->at[1] == '+');
    return fail(r, TP_BAD_VALUE, strlen(r->at),
                exponent ? "is a Fortran exponent; write e for d" : "is not expected there");
}

static const struct spelling *next_operator(reading *r) {
    char c = peek(r);
    for (const struct spelling *s = spellings; s < spellings + TPI_COUNT(spellings); s++)
        if (s->text[0] == c && strncmp(r->at, s->text, strlen(s->text)) == 0 &&
            (!tpi_is_letter(c) || tpi_name_length(r->at) == strlen(s->text)))
            return s;
    return NULL;
}

static local *find_local(const reading *r, const char *name, size_t length) {
    for (local *l = r->locals; l < r->locals + r->local_count; l++)
        if (l->length == length && memcmp(l->name, name, length) == 0)
            return l;
    return NULL;
}

static tpi_number read_level(reading *r, int level);

static tpi_number read_call(reading *r, const tpi_math_function *function) {
    const char *name = r->at;
    tpi_number arguments[3] = {{0}};
    r->at += strlen(function->name);
    bool fits = accept(r, '(');
    for (size_t i = 0; fits && i < function->arguments; i++) {
        arguments[i] = read_level(r, LOOSEST);
        if (peek(r) != ',' && peek(r) != ')')
            return unexpected(r);
        fits = accept(r, i + 1 < function->arguments ? ',' : ')');
    }
    if (fits)
        return tpi_call(function, arguments, r->expression->integer);
    static const char *const why[] = {"is a function of one argument",
                                      "is a function of two arguments",
                                      "is a function of three arguments"};
    r->at = name;
    return fail(r, TP_BAD_VALUE, strlen(function->name), why[function->arguments - 1]);
}

static tpi_number read_name(reading *r, size_t length) {
    tpi_expression *expression = r->expression;
    const char *name = r->at;
    const tpi_math_function *function = tpi_function_named(name, length, expression->integer);
    if (function)
        return read_call(r, function);
    if (name[length] == '(')
        return fail(r, TP_BAD_VALUE, length,
                    expression->integer ? "is not an integer function" : "is not a function");
    r->at += length;
    const local *known = find_local(r, name, length);
    tpi_number value = known ? known->value : (tpi_number){0};
    if (!known)
        expression->resolve(expression, name, length, &value);
    return value;
}

static tpi_number read_operand(reading *r) {
    bool integer = r->expression->integer;
    if (accept(r, '-'))
        return tpi_negate(read_level(r, UNARY), integer);
    if (accept(r, '+'))
        return read_level(r, UNARY);
    if (accept(r, '(')) {
        tpi_number value = read_level(r, LOOSEST);
        return accept(r, ')') ? value : unexpected(r);
    }
    size_t length = tpi_decimal_length(r->at, integer);
    if (length) {
        tpi_number value = tpi_decimal_value(r->at, length, integer);
        if (value.fault)
            return fail(r, TP_BAD_VALUE, length, "is not a 64-bit integer");
        r->at += length;
        return value;
    }
    length = tpi_name_length(r->at);
    return length && !next_operator(r) ? read_name(r, length) : unexpected(r);
}

static tpi_number apply(const reading *r, tpi_operator operation, tpi_number a, tpi_number b) {
    tpi_number result = tpi_apply(operation, a, b, r->expression->integer);
    r->expression->indeterminate |=
        isnan(result.real) && !isnan(a.real) && !isnan(b.real) && operation != TPI_POWER;
    return result;
}

/* Reads operators of `level` and tighter. Only nesting recurses: a long sum is a loop. */
static tpi_number read_level(reading *r, int level) {
    if (failed(r) || r->depth > DEEPEST)
        return fail(r, TP_OVER_LIMIT, 0,
                    "it is nested over the limit of " QUOTED(DEEPEST) " levels");
    r->depth++;
    tpi_number left = read_operand(r), compared = {0};
    bool chained = false;
    for (const struct spelling *s; !failed(r) && (s = next_operator(r)) && s->level >= level;) {
        if (s->operation == TPI_FLOOR_DIVIDE && !r->expression->integer)
            return fail(r, TP_BAD_VALUE, 2,
                        "divides only integers; AMReX would ignore all that follows it");
        r->at += strlen(s->text);
        tpi_number right = read_level(r, s->level == POWER ? UNARY : s->level + 1);
        if (chained && s->level == COMPARISON)
            left = apply(r, TPI_AND, left, apply(r, s->operation, compared, right));
        else
            left = apply(r, s->operation, left, right);
        chained = s->level == COMPARISON;
        compared = right;
    }
    r->depth--;
    return left;
}

/* Reads `name = value;`, if that comes next. */
static bool read_assignment(reading *r) {
    peek(r);
    const char *name = r->at;
    size_t length = tpi_name_length(name);
    const char *after = name + length + strspn(name + length, " \t");
    if (!length || after[0] != '=' || after[1] == '=' || next_operator(r) ||
        tpi_function_named(name, length, r->expression->integer))
        return false;
    r->at = after + 1;
    tpi_number value = read_level(r, LOOSEST);
    local *slot = find_local(r, name, length);
    if (!accept(r, ';'))
        unexpected(r);
    else if (!slot && r->local_count == MOST_LOCALS)
        fail(r, TP_OVER_LIMIT, 0, "it is over the limit of " QUOTED(MOST_LOCALS) " local names");
    else
        *(slot ? slot : &r->locals[r->local_count++]) = (local){name, length, value};
    return !failed(r);
}

tpi_number tpi_evaluate_text(tpi_expression *expression, const char *text) {
    local locals[MOST_LOCALS];
    reading r = {.expression = expression, .at = text, .locals = locals};
    if (!peek(&r))
        return fail(&r, TP_BAD_VALUE, 0, "it is empty");
    while (read_assignment(&r))
        r.at += strspn(r.at, "; \t");
    tpi_number value = read_level(&r, LOOSEST);
    accept(&r, ';');
    if (peek(&r))
        return unexpected(&r);
    return value.fault ? fail(&r, TP_BAD_VALUE, 0, value.fault) : value;
}
