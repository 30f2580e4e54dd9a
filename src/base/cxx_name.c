#include "base/cxx_name.h"

#include <string.h>

static bool starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Just past the bracket that closes the one at `at`. */
static const char *past(const char *at, char closing) {
    const char opening = *at;
    for (size_t depth = 0; *at; at++)
        if ((depth += (size_t)(*at == opening) - (size_t)(*at == closing)) == 0)
            return at + 1;
    return at;
}

/* How much of the text is an operator's name, whose brackets and blanks mean something else. */
static size_t operator_length(char before, const char *at) {
    const char *end = at + strlen("operator");
    if (!starts(at, "operator") || (before != ':' && before != ' '))
        return 0;
    if (starts(end, "()") || starts(end, "[]"))
        return (size_t)(end + 2 - at);
    if (*end == ' ')
        return (size_t)(end - at) + strcspn(end, "(<");
    end += strspn(end, *end == '<' ? "<=>" : ">=!+-*/%^&|~,");
    return (size_t)(end - at) + starts(end, " <");
}

/* How much of the text only adds length. */
static size_t noise_length(const char *at) {
    static const char anonymous[] = "(anonymous namespace)::";
    if (starts(at, anonymous))
        return strlen(anonymous);
    if (starts(at, "[abi:"))
        return (size_t)(past(at, ']') - at);
    if (*at != '(')
        return 0;
    const char *end = past(at, ')');
    end += starts(end, " const") ? strlen(" const") : 0;
    return (size_t)(end - at) + (starts(end, " &") ? strspn(end, " &") : 0);
}

size_t tpi_tidy_cxx_name(char *name, size_t deepest, bool keeps_lambdas) {
    size_t depth = 0, kept = 0;
    char before = ' ';
    for (const char *at = name; *at;) {
        size_t noise = noise_length(at), length = noise ? noise : operator_length(before, at);
        if (starts(at, "{unnamed") || (keeps_lambdas && starts(at, "{lambda")))
            length = (size_t)(past(at, '}') - at);
        length += !length;
        before = at[length - 1];
        const char first = *at;
        depth -= depth && first == '>';
        if (first == ' ' && !depth) {
            kept = 0; /* that was the return type */
        } else if (!noise && depth <= deepest && !starts(at, " >") && !starts(at, " (")) {
            memmove(name + kept, at, length);
            kept += length;
        }
        depth += first == '<';
        at += length;
    }
    name[kept] = '\0';
    return kept;
}
