#include "addons/symbols/readable.h"

#include "base/compiler.h"
#include "base/cxx_name.h"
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

/* Rust's older symbols are C++'s nested names, whose last part is a hash. */
static const char *rust_hash(const char *symbol) {
    enum { HASH_DIGITS = 16 };
    for (const char *at = symbol; starts(symbol, "_ZN") && (at = strstr(at, "17h")); at++)
        if (strspn(at + 3, "0123456789abcdef") == HASH_DIGITS && at[3 + HASH_DIGITS] == 'E')
            return at;
    return NULL;
}

/* Puts one character, or what an escape stands for. Gives how many it has read. */
static size_t put_unescaped(tpi_text *out, const char *at) {
    static const char *const escapes[][2] = {
        {"..", "::"},   {"$LT$", "<"},  {"$GT$", ">"},  {"$LP$", "("},  {"$RP$", ")"},
        {"$RF$", "&"},  {"$BP$", "*"},  {"$C$", ","},   {"$u20$", " "}, {"$u7b$", "{"},
        {"$u7d$", "}"}, {"$u5b$", "["}, {"$u5d$", "]"}, {"$u3b$", ";"}, {"$u2b$", "+"}};
    for (size_t i = 0; i < TPI_COUNT(escapes); i++) {
        if (starts(at, escapes[i][0])) {
            tpi_put(out, escapes[i][1]);
            return strlen(escapes[i][0]);
        }
    }
    tpi_put_bytes(out, at, 1);
    return 1;
}

static void put_rust(tpi_text *out, const char *symbol, const char *hash) {
    for (const char *at = symbol + 3; at < hash && isdigit((unsigned char)*at);) {
        char *part = NULL;
        size_t length = strtoul(at, &part, 10);
        const char *end = part + (part < hash ? TPI_MIN(length, (size_t)(hash - part)) : 0);
        tpi_put(out, out->length ? "::" : "");
        for (at = part + starts(part, "_$"); at < end;)
            at += put_unescaped(out, at);
    }
}

void tpi_make_readable(char name[TPI_READABLE_BYTES], const char *symbol) {
    if (rust_hash(symbol)) {
        tpi_text rust = tpi_text_in(name, TPI_READABLE_BYTES);
        put_rust(&rust, symbol, rust_hash(symbol));
        if (rust.length)
            return;
    }
    size_t length = stem_length(symbol);
    char *whole = strndup(symbol, length ? length : strlen(symbol));
    char *cxx = whole && starts(whole, "_Z") ? tpi_demangle(whole, NULL, NULL, NULL) : NULL;
    tpi_text text = {0};
    for (size_t deepest = DEEPEST_ARGUMENTS + 1; cxx && deepest--;) {
        tpi_text_cut(&text, 0);
        tpi_put(&text, cxx);
        tpi_text_cut(&text, text.failed ? 0 : tpi_tidy_cxx_name(text.data, deepest, false));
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
