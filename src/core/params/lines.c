/* The line pass: #if and its kin, Fortran namelists, and remarks at the top of a file. It knows
 * nothing of quotes. */
#include "core/params/characters.h"
#include "core/params/parser.h"
#include "core/params/remarks.h"

#include <stdlib.h>

typedef enum directive { NO_DIRECTIVE, IF, IFDEF, IFNDEF, ELIF, ELSE, ENDIF } directive;

static const char *const directive_names[] = {"", "if", "ifdef", "ifndef", "elif", "else", "endif"};

typedef struct branch {
    tpi_place place;
    bool live;  /* its lines are read */
    bool taken; /* no later branch can be */
} branch;

typedef struct pass {
    tpi_load *load;
    tpi_place place;
    branch open[TPI_DEEPEST_IF];
    size_t depth;
    bool too_deep;
    tpi_place namelist;                   /* where the open one began; line 0 if none is */
    tpi_place unknown;                    /* the last #if that was taken for a comment, likewise */
    tpi_place first_namelist, dotted_key; /* the first such key in a namelist */
    tpi_place early_end;    /* of a namelist that AMReX would go on skipping, until that matters */
    const char *remark_end; /* of the latest remark that was skipped */
    bool has_text;          /* some line is left for the parser */
} pass;

/* False for a name that neither AMReX nor the program knows. An undefined one has no value. */
static bool look_up(const pass *p, const char *at, size_t length, const long **value) {
    static const long three = 3;
    for (const tpi_name_list *name = p->load->table->defines; name; name = name->next)
        if (tpi_is_word(at, length, name->name)) {
            *value = &name->value;
            return true;
        }
    *value = tpi_is_word(at, length, "AMREX_SPACEDIM") ? &three : NULL;
    return *value || tpi_is_word(at, length, "AMREX_USE_GPU");
}

/* Each of the next three gives the end of what it read, or NULL if that is not a condition. */

static const char *read_comparison(const char *at, long left, bool is_dimension, bool *holds) {
    size_t length = strchr("<>=!", *at) && at[1] == '=' ? 2 : *at == '<' || *at == '>';
    *holds = left != 0;
    if (!length)
        return is_dimension ? NULL : at;
    const char *number = tpi_skip_spaces(at + length), *digits = number + (*number == '-');
    size_t count = strspn(digits, "0123456789");
    if (!count || count > 9)
        return NULL;
    long right = strtol(number, NULL, 10);
    int order = left < right ? '<' : left > right ? '>' : '=';
    *holds = *at == '!' ? order != '=' : memchr(at, order, length) != NULL;
    return !is_dimension || (right >= 1 && right <= 3) ? digits + count : NULL;
}

static const char *read_condition(const pass *p, const char *at, bool *holds) {
    at = tpi_skip_spaces(at + (*at == '('));
    size_t length = tpi_name_length(at);
    const long *value = NULL;
    if (!look_up(p, at, length, &value) || !value)
        return NULL;
    at = read_comparison(tpi_skip_spaces(at + length), *value,
                         tpi_is_word(at, length, "AMREX_SPACEDIM"), holds);
    if (!at)
        return NULL;
    at = tpi_skip_spaces(at);
    return at + (*at == ')');
}

static const char *read_argument(const pass *p, directive kind, const char *at, bool *holds) {
    const char *start = tpi_skip_spaces(at);
    *holds = true;
    if (kind == ELSE || kind == ENDIF)
        return at;
    if (start == at)
        return NULL;
    if (kind == IF || kind == ELIF)
        return read_condition(p, start, holds);
    size_t length = tpi_name_length(start);
    const long *value = NULL;
    if (!look_up(p, start, length, &value) || tpi_is_word(start, length, "AMREX_SPACEDIM"))
        return NULL;
    *holds = (value != NULL) == (kind == IFDEF);
    return start + length;
}

static bool is_remark(const char *at) {
    return *at == '#' || *at == '!' || (at[0] == '/' && (at[1] == '/' || at[1] == '*'));
}

static bool is_capitals(const char *at) {
    size_t length = tpi_name_length(at);
    return length && strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == length;
}

/* Other preprocessors' directives are comments here. Prose may start with the same words. */
static void warn_of_foreign_directive(const pass *p, const char *word, size_t length) {
    const char *next = tpi_skip_spaces(word + length), *advice = NULL;
    if (tpi_is_word(word, length, "include") && (*next == '"' || *next == '<'))
        advice = "write FILE = name";
    else if (tpi_is_word(word, length, "define") && is_capitals(next))
        advice = "write NAME = value";
    else if (p->depth &&
             (tpi_is_word(word, length, "elseif") || tpi_is_word(word, length, "elsif")))
        advice = "write #elif";
    if (advice)
        tpi_warn_at(p->load->table, p->place, "this #%.*s is only a comment; %s", (int)length, word,
                    advice);
}

/* `at` follows the line's #. */
static directive read_directive(pass *p, const char *at, bool *holds) {
    const char *word = tpi_skip_spaces(at);
    size_t length = tpi_name_length(word);
    directive kind = ENDIF;
    while (kind != NO_DIRECTIVE && !tpi_is_word(word, length, directive_names[kind]))
        kind--;
    if (kind == NO_DIRECTIVE && word == at)
        warn_of_foreign_directive(p, word, length);
    if (kind == NO_DIRECTIVE)
        return kind;
    const char *rest = read_argument(p, kind, word + length, holds);
    if (rest && *(rest = tpi_skip_spaces(rest)) == '\n')
        return kind;
    if (rest && is_remark(rest) && (kind < ELIF || p->depth)) {
        tpi_warn_at(p->load->table, p->place,
                    "this #%s is honoured; AMReX ignores it, because a comment follows it",
                    directive_names[kind]);
        return kind;
    }
    if (word == at && kind < ELIF)
        p->unknown = p->place;
    else if (word == at && p->depth)
        tpi_warn_at(p->load->table, p->place, "this #%s is a comment, because of what follows it",
                    directive_names[kind]);
    return NO_DIRECTIVE;
}

static bool is_live(const pass *p) {
    return !p->too_deep && (!p->depth || p->open[p->depth - 1].live);
}

static void report_stray(const pass *p, directive kind) {
    char hint[160] = "";
    if (p->unknown.line)
        tpi_format(hint, sizeof hint,
                   ": line %u is a comment, because it tests neither AMREX_SPACEDIM, "
                   "AMREX_USE_GPU nor a defined name",
                   (unsigned)p->unknown.line);
    TPI_SYNTAX_ERROR(p->load, p->place, "#%s without an #if%s", directive_names[kind], hint);
}

static void obey(pass *p, directive kind, bool holds) {
    if (kind < ELIF && p->depth == TPI_DEEPEST_IF) {
        tpi_load_error(p->load, p->place, TP_OVER_LIMIT, "over the limit of %d nested #if",
                       TPI_DEEPEST_IF);
        p->too_deep = true;
    } else if (kind < ELIF) {
        branch inner = {p->place, is_live(p) && holds, !is_live(p) || holds};
        p->open[p->depth++] = inner;
    } else if (!p->depth) {
        report_stray(p, kind);
    } else if (kind == ENDIF) {
        p->depth--;
    } else {
        branch *inner = &p->open[p->depth - 1];
        inner->live = holds && !inner->taken;
        inner->taken |= holds;
    }
}

/* Whether Fortran ends the namelist on this line: a last / outside quotes and comments. */
static bool ends_namelist(const char *at) {
    char quote = 0, last = 0;
    for (; *at != '\n' && (quote || *at != '!'); at++) {
        if (*at == '"' || *at == '\'')
            quote = (char)(!quote ? *at : quote == *at ? 0 : quote);
        if (!tpi_is_blank(*at))
            last = *at;
    }
    return !quote && last == '/';
}

/* Whether AMReX would end the namelist before anything else is defined. */
static bool terminator_follows(const char *at) {
    for (at = strchr(at, '\n'); at && at[1]; at = strchr(at + 1, '\n')) {
        char first = *tpi_skip_spaces(at + 1);
        if (first != '\n')
            return first == '/';
    }
    return false;
}

static void open_namelist(pass *p, const char *name) {
    tpi_keyset *table = p->load->table;
    p->namelist = p->place;
    if (!p->first_namelist.line)
        p->first_namelist = p->place;
    if (table->namelist_count < TPI_KEPT_NAMELISTS &&
        (name = tpi_pool_text(&table->pool, name, tpi_name_length(name))))
        table->namelists[table->namelist_count++] = (tpi_namelist){name, p->place};
}

/* No Fortran name has a dot, so such a key is in the wrong place. */
static void note_dotted_key(pass *p, const char *first) {
    size_t length = tpi_name_length(first);
    if (!p->dotted_key.line && memchr(first, '.', length) &&
        *tpi_skip_spaces(first + length) == '=')
        p->dotted_key = p->place;
}

static bool in_namelist(pass *p, const char *first) {
    if (!p->namelist.line && *first != '&')
        return false;
    if (!p->namelist.line)
        open_namelist(p, first + 1);
    else
        note_dotted_key(p, first);
    if (*first == '/') {
        p->namelist.line = 0;
    } else if ((ends_namelist(first) ||
                tpi_spells(first, 1 + tpi_name_length(first + 1), "&end")) &&
               !terminator_follows(first)) {
        p->early_end = p->place;
        p->namelist.line = 0;
    }
    return true;
}

/* Before the first definition, AMReX makes a harmless key of a line such as "! a remark". */
static bool in_remark(pass *p, const char *first) {
    if (p->remark_end && first <= p->remark_end)
        return true;
    const char *end = p->has_text || p->namelist.line ? NULL : tpi_remark_end(first);
    if (end && !p->remark_end)
        tpi_warn_at(p->load->table, p->place,
                    "%s starts no comment (use #); such lines are skipped before the first "
                    "definition, and AMReX would misread them",
                    tpi_remark_mark(first));
    p->remark_end = end ? end : p->remark_end;
    return end;
}

static void note_text(pass *p) {
    p->has_text = true;
    if (p->early_end.line)
        tpi_warn_at(p->load->table, p->early_end,
                    "the namelist ends here; AMReX skips on to a line that starts with /");
    p->early_end.line = 0;
}

static bool vanishes(pass *p, const char *line) {
    const char *first = tpi_skip_spaces(line);
    p->place.line++;
    p->place.column = (uint32_t)(first - line);
    /* In a branch that is skipped, such a byte could hide an #else. */
    if (!is_live(p))
        tpi_refuse_stray_byte(p->load, p->place, first);
    bool holds = false;
    directive kind =
        *first == '#' && !p->too_deep ? read_directive(p, first + 1, &holds) : NO_DIRECTIVE;
    if (kind != NO_DIRECTIVE)
        obey(p, kind, holds);
    if (kind != NO_DIRECTIVE || !is_live(p) || in_remark(p, first) ||
        (*first != '\n' && in_namelist(p, first)) || p->namelist.line)
        return true;
    if (*first != '\n' && *first != '#')
        note_text(p);
    return false;
}

void tpi_line_pass(tpi_load *load, const tpi_key_source *source, tpi_text *text) {
    pass p = {.load = load, .place = {source, 0, 0}};
    size_t namelists = load->table->namelist_count;
    char *out = text->data;
    for (char *line = text->data, *next; *line; line = next) {
        next = strchr(line, '\n') + 1;
        if (vanishes(&p, line)) {
            *out++ = '\0';
            continue;
        }
        if (out != line)
            memmove(out, line, (size_t)(next - line));
        out += next - line;
    }
    tpi_text_cut(text, (size_t)(out - text->data));
    for (size_t i = 0; i < p.depth && !p.too_deep; i++)
        TPI_SYNTAX_ERROR(load, p.open[i].place, "this #if has no #endif");
    if (p.namelist.line)
        tpi_warn_at(load->table, p.namelist,
                    "this namelist has no closing /, so the rest of the file is skipped");
    else if (p.first_namelist.line && !p.has_text)
        tpi_warn_at(load->table, p.first_namelist,
                    "namelists are skipped, and nothing else was found here; write key = value "
                    "outside &name and /");
    else if (p.dotted_key.line)
        tpi_warn_at(load->table, p.dotted_key, "this key is skipped, because it is in a namelist");
    if (p.namelist.line || !p.has_text || p.dotted_key.line)
        load->table->namelist_count = namelists; /* they have had their warning */
}
