/* INI files, through iniparser. Left to itself it lowers the case of names, forgets lines and
 * repeats, and cuts values at # and ;. So each line is checked first, and handed over with those
 * bytes written as %xx and its number before its key. iniparser then splits, trims and unquotes. */
#include "core/params/parser.h"

#if !TPI_HAVE_INIPARSER

void tpi_parse_ini(tpi_parser *p) {
    tpi_load_error(p->load, (tpi_place){p->lexer.source, 0, 0}, TP_IO_ERROR,
                   "this tinyprof was built without iniparser, so it cannot read .ini files");
}

#else

#include "base/file.h"
#include "core/params/characters.h"
#include "core/params/number.h"
#include "core/params/remarks.h"

#if __has_include(<iniparser/iniparser.h>)
#include <iniparser/iniparser.h>
#else
#include <iniparser.h>
#endif

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* iniparser's lines hold 1022 bytes, and its time grows with the square of a file's keys. */
enum { LONGEST_LINE = 1000, BATCH = 100 };

typedef struct ini {
    tpi_load *load;
    tpi_place place;
    tpi_text *section; /* with its dot */
    tpi_text line;     /* the current one, with its continuations */
    tpi_text batch;
    struct {
        tpi_place place;
        bool quoted;
    } entries[BATCH];
    size_t count;
} ini;

static void put_encoded(tpi_text *text, const char *at, const char *end, bool is_name) {
    for (; at < end; at++) {
        bool special = is_name ? (*at >= 'A' && *at <= 'Z') || strchr("[]:=", *at) : false;
        if (special || !tpi_is_ascii(*at) || strchr("%#;\\\"'\r", *at))
            tpi_printf(text, "%%%02x", (unsigned)(unsigned char)*at);
        else
            tpi_put_bytes(text, at, 1);
    }
}

static void put_decoded(tpi_text *text, const char *at) {
    for (; *at; at++) {
        char byte = *at;
        if (byte == '%' && at[1] && at[2]) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        tpi_put_bytes(text, &byte, 1);
    }
}

static void define_string(tpi_load *load, tpi_place place, const char *key, const char *value) {
    const char *copy = tpi_pool_string(&load->table->pool, value);
    if (copy && strcmp(key, "FILE") == 0) {
        load->include = copy;
        load->include_place = place;
        return;
    }
    tpi_warn_if_pasted(load->table, place, value, strlen(value));
    tpi_key *entry = copy ? tpi_key_get(load->table, key) : NULL;
    tpi_definition *definition = tpi_definition_new(load->table, place, 1);
    if (entry && definition && (definition->values[0] = copy))
        tpi_key_define(load->table, entry, definition);
    else
        tpi_load_no_memory(load, place);
}

/* iniparser names each entry ":NUMBER KEY". */
static void define_all(ini *in, const dictionary *parsed) {
    tpi_text key = {0}, value = {0};
    for (size_t i = 0; i < (size_t)parsed->size; i++) {
        if (!parsed->key[i] || !parsed->val[i])
            continue;
        char *name = NULL;
        size_t number = strtoul(parsed->key[i] + 1, &name, 10) % BATCH;
        tpi_place place = in->entries[number].place;
        put_decoded(tpi_emptied(&key), name + 1);
        put_decoded(tpi_emptied(&value), parsed->val[i]);
        bool whole = !value.length ||
                     (in->entries[number].quoted && strcmp(tpi_text_string(&key), "UNSET") != 0);
        tpi_put(&value, whole ? "" : "\n");
        if (key.failed || value.failed)
            tpi_load_no_memory(in->load, place);
        else if (whole)
            define_string(in->load, place, key.data, tpi_text_string(&value));
        else
            tpi_parse_values(in->load, place, key.data, &value);
    }
    tpi_text_release(&key);
    tpi_text_release(&value);
}

/* iniparser reads only from a path, and this one needs no file system. */
static void hand_over(ini *in) {
    if (!in->count)
        return;
    int descriptor = in->batch.failed ? -1 : memfd_create("tinyprof.ini", MFD_CLOEXEC);
    int error = in->batch.failed ? ENOMEM
                : descriptor < 0 ? errno
                                 : tpi_write_all(descriptor, in->batch.data, in->batch.length);
    char path[32];
    dictionary *parsed =
        error ? NULL
              : iniparser_load(tpi_format(path, sizeof path, "/proc/self/fd/%d", descriptor));
    if (descriptor >= 0)
        close(descriptor);
    if (parsed) {
        define_all(in, parsed);
        iniparser_freedict(parsed);
    } else {
        tpi_load_error(in->load, in->entries[0].place, error == ENOMEM ? TP_NO_MEMORY : TP_IO_ERROR,
                       "iniparser could not read this: %s", tpi_errno_text(error ? error : errno));
    }
    tpi_emptied(&in->batch);
    in->count = 0;
}

static tpi_place place_of(const ini *in, const char *at) {
    return (tpi_place){in->place.source, in->place.line, (uint32_t)(at - in->line.data)};
}

/* For names. Values are checked as they are cut into words. */
static bool has_stray_byte(const ini *in, const char *at, const char *end) {
    for (char plain = 0; at < end; at += tpi_plain_character(at, &plain))
        if (tpi_refuse_stray_byte(in->load, place_of(in, at), at))
            return true;
    return false;
}

static bool ends_line(const char *at) {
    return !*at || *at == '\n' || *at == ';' || *at == '#';
}

/* The end of the last character before `end` that is not a blank. */
static const char *trimmed(const char *at, const char *end) {
    const char *last = at;
    for (char plain = 0; (at = tpi_skip_spaces(at)) < end; last = at)
        at += tpi_plain_character(at, &plain);
    return last;
}

/* Whether the # or ; at `at`, which touches `word`, starts a comment. It does before a blank and
 * more text, or after a number that no other follows: run#1, C# and 1;2 are values. */
static bool cuts_word(const char *word, const char *at) {
    const char *next = tpi_skip_spaces(at + 1);
    if (next != at + 1 && *next && *next != '\n')
        return true;
    return at - word < LONGEST_LINE && tpi_is_literal(word, (size_t)(at - word)) &&
           !tpi_is_digit(next[strspn(next, "+-.")]);
}

/* Where a value's comment starts, or its line ends. Quotes hide a # or ;, and #fff is a value. */
static const char *comment_start(const char *value) {
    const char *at = value, *word = value;
    for (char quote = 0, plain = 0; *at && *at != '\n';) {
        size_t length = tpi_plain_character(at, &plain);
        bool colour = at == value && plain == '#' && at[1] > ' ';
        if (!quote && ends_line(at) && !colour && (at == word || cuts_word(word, at)))
            break;
        bool closes = quote && plain == quote;
        if (closes || (!quote && (plain == '"' || (plain == '\'' && at == value))))
            quote = (char)(closes ? 0 : plain);
        at += length;
        if (closes || (!quote && tpi_is_blank(plain)))
            word = at;
    }
    return at;
}

static void read_section(ini *in, const char *open) {
    const char *end = trimmed(open, comment_start(open));
    const char *close = memrchr(open, ']', (size_t)(end - open));
    const char *name = tpi_skip_spaces(open + 1);
    if (has_stray_byte(in, open, end))
        return;
    if (!close || !ends_line(tpi_skip_spaces(close + 1)))
        TPI_SYNTAX_ERROR(in->load, place_of(in, open), "a section is [name], alone on its line");
    else if (name == close)
        TPI_SYNTAX_ERROR(in->load, place_of(in, open), "a section needs a name");
    else
        tpi_printf(tpi_emptied(in->section), "%.*s.", (int)(trimmed(name, close) - name), name);
}

/* What is wrong with a value's quotes, if anything. Says whether it is one quoted string. */
static const char *check_quotes(const char *value, const char *end, bool *quoted) {
    const char *close = memchr(value + 1, *value, end > value ? (size_t)(end - value - 1) : 0);
    *quoted = false;
    if (value == end || (*value != '"' && *value != '\''))
        return NULL;
    if (!close)
        return "this quote is never closed";
    *quoted = close + 1 == end;
    if (*quoted || (*value == '"' && tpi_is_blank(close[1]) && close[-1] != '\\'))
        return NULL;
    return close[-1] == '\\'
               ? "a quote cannot be escaped; put the value in the other kind of quotes"
               : "text follows the closing quote; write several values as \"a\" \"b\"";
}

static void read_entry(ini *in, const char *key) {
    const char *equals = strchr(key, '='), *section = tpi_text_string(in->section);
    if (has_stray_byte(in, key, equals ? equals : key + 1))
        return;
    if (!equals || equals == key || equals > comment_start(key)) {
        TPI_SYNTAX_ERROR(in->load, place_of(in, key),
                         "\"%.*s\" is neither key = value nor [section]",
                         tpi_shown_bytes(key, strlen(key)), key);
        return;
    }
    const char *value = tpi_skip_spaces(equals + 1), *end = trimmed(value, comment_start(value));
    bool quoted = false;
    const char *fault = check_quotes(value, end, &quoted);
    size_t start = in->batch.length;
    tpi_printf(&in->batch, "%zu ", in->count);
    put_encoded(&in->batch, section, section + in->section->length, true);
    put_encoded(&in->batch, key, trimmed(key, equals), true);
    tpi_put(&in->batch, quoted ? " = \"" : " = ");
    put_encoded(&in->batch, value + quoted, end - quoted, false);
    tpi_put(&in->batch, quoted ? "\"\n" : "\n");
    if (fault || in->batch.length - start > LONGEST_LINE) {
        tpi_load_error(
            in->load, place_of(in, value), fault ? TP_BAD_SYNTAX : TP_OVER_LIMIT, "%s",
            fault ? fault : "this line is too long for iniparser, whose limit is about 1000 bytes");
        tpi_text_cut(&in->batch, start);
        return;
    }
    if (end > value && (*end == ';' || *end == '#') && !strchr("\"'", end[-1]))
        tpi_warn_at(in->load->table, place_of(in, end),
                    "this %c starts a comment: put a blank before it, or the value in quotes",
                    *end);
    tpi_warn_if_remark_key(in->load->table, place_of(in, key), key,
                           (size_t)(trimmed(key, equals) - key));
    in->entries[in->count].place = place_of(in, value);
    in->entries[in->count].quoted = quoted;
    /* A FILE ends its batch, because that file must be read before the next line. */
    if (++in->count == BATCH || tpi_is_word(key, (size_t)(trimmed(key, equals) - key), "FILE"))
        hand_over(in);
}

/* Copies a line and its continuations, and gives the start of the next; `*fault` may be set. */
static char *gather(ini *in, char *at, uint32_t *lines, const char **fault) {
    tpi_text *line = tpi_emptied(&in->line);
    for (;;) {
        char *next = strchr(at, '\n') + 1;
        const char *first = tpi_skip_spaces(at), *end = trimmed(at, next - 1),
                   *equals = line->length ? NULL : memchr(at, '=', (size_t)(next - at));
        bool remark =
            ends_line(first) || comment_start(equals ? tpi_skip_spaces(equals + 1) : first) < end;
        bool continues = end > at && end[-1] == '\\' && !remark;
        tpi_put_bytes(line, at, (size_t)(end - at) - continues);
        ++*lines;
        if (continues && !*next)
            *fault = "the last line ends in \\, so its value is unfinished";
        else if (continues && end - 1 > at && !tpi_is_blank(end[-2]))
            *fault = "this line ends in \\: put a blank before it to continue the line, or quotes "
                     "around the value to keep it";
        if (!continues || *fault)
            return next;
        at = next;
    }
}

void tpi_parse_ini(tpi_parser *p) {
    tpi_load *load = p->load;
    ini in = {
        .load = load, .place = {p->lexer.source, p->lexer.line, 0}, .section = &p->ini_section};
    while (*p->lexer.at && !load->include) {
        uint32_t lines = 0;
        const char *fault = NULL;
        p->lexer.at = gather(&in, p->lexer.at, &lines, &fault);
        const char *first = tpi_skip_spaces(tpi_text_string(&in.line));
        if (in.line.failed || in.section->failed) {
            tpi_load_no_memory(load, in.place);
            break;
        }
        if (fault)
            TPI_SYNTAX_ERROR(load, in.place, "%s", fault);
        else if (*first == '[')
            read_section(&in, first);
        else if (!ends_line(first))
            read_entry(&in, first);
        in.place.line = p->lexer.line += lines;
    }
    hand_over(&in);
    tpi_text_release(&in.line);
    tpi_text_release(&in.batch);
}

#endif
