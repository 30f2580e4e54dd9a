#include "addons/symbols/readable.h"

#include "base/compiler.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_ENOUGH = 120, DEEPEST_ARGUMENTS = 3 };
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz0123456789_"

char *tpi_demangle(const char *symbol, char *into, size_t *bytes,
                   int *status) __asm__("__cxa_demangle");

static bool starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool tpi_is_nameless_region(const char *symbol) {
    return starts(symbol, ".omp_outlined") || starts(symbol, ".omp_task_entry");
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
static size_t operator_length(const char *name, const char *at) {
    const char *end = at + strlen("operator");
    if (!starts(at, "operator") || (at > name && at[-1] != ':' && at[-1] != ' '))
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

/* Template arguments deeper than `deepest` are left out. */
static void put_cxx(tpi_text *out, const char *name, size_t deepest) {
    size_t depth = 0;
    tpi_text_cut(out, 0);
    for (const char *at = name; *at;) {
        size_t noise = noise_length(at), length = TPI_MAX(operator_length(name, at), (size_t)1);
        if (noise) {
            at += noise;
            continue;
        }
        length = *at == '{' && starts(at, "{unnamed") ? (size_t)(past(at, '}') - at) : length;
        depth -= depth && *at == '>';
        if (*at == ' ' && !depth)
            tpi_text_cut(out, 0); /* that was the return type */
        else if (depth <= deepest && !starts(at, " >") && !starts(at, " ("))
            tpi_put_bytes(out, at, length);
        depth += *at == '<';
        at += length;
    }
}

/* gfortran's __hydro_MOD_riemann, Intel's hydro_mp_riemann_, flang's _QMhydroPriemann, and any
 * compiler's riemann_. */
static void put_fortran(tpi_text *out, const char *symbol) {
    const char *split = NULL;
    int length = (int)strlen(symbol);
    bool has_tail = length > 1 && symbol[length - 1] == '_' && symbol[length - 2] != '_' &&
                    islower((unsigned char)*symbol) && !symbol[strspn(symbol, LOWER_CASE)];
    if (starts(symbol, "__") && (split = strstr(symbol + 2, "_MOD_")))
        tpi_printf(out, "%.*s::%s", (int)(split - symbol - 2), symbol + 2, split + 5);
    else if (starts(symbol, "_QM") && (split = strrchr(symbol, 'P')))
        tpi_printf(out, "%.*s::%s", (int)strspn(symbol + 3, LOWER_CASE), symbol + 3, split + 1);
    else if (starts(symbol, "_QP"))
        tpi_put(out, symbol + 3);
    else if (has_tail && (split = strstr(symbol, "_mp_")) && split[4])
        tpi_printf(out, "%.*s::%.*s", (int)(split - symbol), symbol, (int)strlen(split + 4) - 1,
                   split + 4);
    else if (strcmp(symbol, "MAIN__") == 0 || strcmp(symbol, "_QQmain") == 0)
        tpi_put(out, "MAIN");
    else
        tpi_printf(out, "%.*s", length - has_tail, symbol);
}

/* What follows a dot names a copy or a part, and what follows @ a version. But Go joins a package
 * and its function with a dot. */
static size_t stem_length(const char *symbol) {
    static const char *const parts[] = {"cold",        "part.",     "isra.",      "constprop.",
                                        "lto_priv.",   "llvm.",     "localalias", "omp_",
                                        "specialized", "extracted", "DIR.",       "default",
                                        "resolver",    "arch_",     "avx",        "sse"};
    size_t length = strcspn(symbol, ".@");
    for (; symbol[length] == '.' && !starts(symbol, "_");
         length += strcspn(symbol + length, ".@")) {
        const char *part = symbol + length + 1;
        bool is_copy = !length || strcspn(part, ".") < 2 || strchr("_0123456789", *part);
        for (size_t i = 0; i < TPI_COUNT(parts); i++)
            is_copy |= starts(part, parts[i]);
        if (is_copy)
            break;
        length++;
    }
    return length;
}

void tpi_make_readable(char name[TPI_READABLE_BYTES], const char *symbol) {
    size_t length = stem_length(symbol);
    char *whole = strndup(symbol, length ? length : strlen(symbol));
    char *cxx = whole && starts(whole, "_Z") ? tpi_demangle(whole, NULL, NULL, NULL) : NULL;
    tpi_text text = {0};
    for (size_t deepest = DEEPEST_ARGUMENTS + 1; cxx && deepest--;) {
        put_cxx(&text, cxx, deepest);
        if (text.length <= (deepest > 1 ? SHORT_ENOUGH : TPI_READABLE_BYTES - 1))
            break;
    }
    if (tpi_is_nameless_region(symbol))
        tpi_put(&text, "(OpenMP region)");
    else if (whole && !cxx)
        put_fortran(&text, whole);
    tpi_format(name, TPI_READABLE_BYTES, "%s", text.length ? text.data : symbol);
    tpi_text_release(&text);
    free(cxx);
    free(whole);
}
