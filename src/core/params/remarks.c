#include "core/params/remarks.h"

#include "core/params/characters.h"
#include "core/params/number.h"

const char *tpi_remark_mark(const char *at) {
    switch (*at) {
    case '!':
        return "!";
    case ';':
        return ";";
    case '%':
        return "%";
    case '-':
        return at[1] == '-' ? "--" : NULL;
    case '/':
        return at[1] == '/' ? "//" : at[1] == '*' ? "/*" : NULL;
    default:
        return NULL;
    }
}

static bool starts_operand(const char *at) {
    return at && (tpi_is_digit(at[strspn(at, "+-.")]) || *at == '(');
}

/* Values such as %d, --fast, //host/share and a lone ; are ordinary, and 7 // 2 is a division. */
static bool starts_remark(const char *mark, const char *value, const char *previous,
                          const char *next) {
    const char *rest = value + strspn(value, mark);
    bool divides = strcmp(mark, "//") == 0 && starts_operand(*rest ? rest : next);
    if (!*rest)
        return next && !divides;
    if (!previous || divides || *mark == '-')
        return false;
    return tpi_is_literal(previous, strlen(previous)) || *mark == '!' || *mark == ';' ||
           (mark[1] == '/' && !strchr(rest, '/'));
}

const char *tpi_remark_in_value(const char *value, const char *previous, const char *next) {
    const char *mark = tpi_remark_mark(value);
    if (mark)
        return starts_remark(mark, value, previous, next) ? mark : NULL;
    size_t length = strcspn(value, "!;/");
    if (!(mark = tpi_remark_mark(value + length)))
        return NULL;
    const char *rest = value + length + strlen(mark);
    /* An expression may end in ; so a number that does is read as it was meant. */
    if (tpi_is_literal(value, length))
        return *rest ? starts_operand(rest) ? NULL : mark : next ? mark : NULL;
    return !*rest &&
                   (*mark == ';' ? next || tpi_name_length(value) == length : *mark == '!' && next)
               ? mark
               : NULL;
}

static bool is_definition(const char *at) {
    at = tpi_skip_spaces(at + strcspn(at, " \t\r\n="));
    if (*at != '=')
        return false;
    at += strspn(at, "= \t\r");
    return *at != '\n' && *tpi_skip_spaces(at + strcspn(at, " \t\r\n=")) != '=';
}

const char *tpi_remark_end(const char *at) {
    const char *mark = tpi_remark_mark(at);
    if (!mark || is_definition(at))
        return NULL;
    if (mark[1] != '*')
        return strchr(at, '\n');
    const char *close = strstr(at + 2, "*/");
    return close && *(close = tpi_skip_spaces(close + 2)) == '\n' ? close : NULL;
}

bool tpi_warn_if_remark_key(tpi_keyset *table, tpi_place place, const char *key, size_t length) {
    const char *mark = tpi_remark_mark(key);
    /* On the command line, --steps=3 may be for the program's own parser. */
    if (!mark || (*mark == '-' && !place.source->numbered))
        return false;
    tpi_warn_at(table, place, "%s starts no comment, so this defines the key \"%.*s\"; use #", mark,
                tpi_shown_bytes(key, length), key);
    return true;
}
