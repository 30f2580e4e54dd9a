#include "core/params/parser.h"

#include "base/suggest.h"
#include "core/params/characters.h"
#include "core/params/number.h"
#include "core/params/remarks.h"

/* The search for a near key reads every key, and that for a ; reads the line. */
enum { MOST_SEARCHES = 20, LOOK_AHEAD = 200 };

#define SHOWN(token) tpi_shown_bytes((token).text, (token).length), (token).text

static const char *value_at(const tpi_parser *p, size_t index) {
    return ((const char *const *)(const void *)p->values.data)[index];
}

static void include(tpi_parser *p) {
    if (p->count != 1 || p->first.kind == TPI_TOKEN_BRACKETS)
        TPI_SYNTAX_ERROR(p->load, p->first.place,
                         "FILE takes one name; put a name that has blanks in quotes");
    else if (p->first.length)
        p->load->include = value_at(p, 0);
    p->load->include_place = p->first.place;
}

/* It is no mistake to UNSET what was never set, unless some key looks like the one meant. */
static void warn_of_vain_unset(tpi_parser *p, const char *name) {
    tpi_keyset *table = p->load->table;
    if (p->load->vain_unsets++ >= MOST_SEARCHES)
        return;
    tpi_text *full = tpi_emptied(&table->key);
    tpi_printf(full, "%.*s.%s", (int)p->section.length, p->section.length ? p->section.text : "",
               name);
    const tpi_key *inside = tpi_key_find(table, tpi_text_string(full));
    tpi_suggestion near = {.typed = inside && inside->last ? inside->key : name};
    for (const tpi_key *entry = table->first; entry; entry = entry->next)
        if (entry->last)
            tpi_suggest_offer(&near, entry->key);
    if (near.best && near.distance <= 1)
        tpi_warn_at(table, p->first.place, "UNSET finds no key %.100s; did you mean %.100s?", name,
                    near.best);
}

static void unset(tpi_parser *p) {
    tpi_keyset *table = p->load->table;
    for (size_t i = 0; i < p->count; i++) {
        tpi_key *entry = tpi_key_find(table, value_at(p, i));
        if (!entry || !entry->last) {
            warn_of_vain_unset(p, value_at(p, i));
            continue;
        }
        const tp_definition *oldest = &entry->last->shown;
        while (oldest->overridden)
            oldest = oldest->overridden;
        const char *here = p->lexer.source->name;
        if (strcmp(here, TPI_COMMAND_LINE) == 0 && oldest->source != here)
            tpi_warn_at(table, p->first.place,
                        "UNSET removes %s; AMReX would keep its value from %s", entry->key,
                        oldest->source);
        tpi_key_erase(table, entry);
    }
}

static void define(tpi_parser *p) {
    tpi_keyset *table = p->load->table;
    tpi_text *key = tpi_emptied(&table->key);
    if (p->section.length) {
        tpi_put_bytes(key, p->section.text, p->section.length);
        tpi_put(key, ".");
    }
    tpi_put_bytes(key, p->key.text, p->key.length);
    tpi_key *entry = key->failed ? NULL : tpi_key_get(table, tpi_text_string(key));
    if (!entry) {
        tpi_load_no_memory(p->load, p->key.place);
        return;
    }
    tpi_definition *definition = NULL;
    if (p->first.kind == TPI_TOKEN_BRACKETS) {
        definition =
            tpi_parse_array(p->load, p->first.place, entry->key, value_at(p, 0), p->first.length);
    } else if ((definition = tpi_definition_new(table, p->first.place, p->count))) {
        memcpy(definition->values, p->values.data, p->count * sizeof(char *));
        definition->split = p->split;
        definition->warned = p->remarked ? TPI_ODD_SEVERAL : 0;
    } else {
        tpi_load_no_memory(p->load, p->first.place);
    }
    if (definition)
        tpi_key_define(table, entry, definition);
}

static void close_definition(tpi_parser *p) {
    if (p->key.kind == TPI_TOKEN_END)
        return;
    if (!p->count)
        TPI_SYNTAX_ERROR(p->load, p->key.place, "%.*s has no value (write \"\" for an empty one)",
                         SHOWN(p->key));
    else if (tpi_is_word(p->key.text, p->key.length, "FILE"))
        include(p);
    else if (tpi_is_word(p->key.text, p->key.length, "UNSET"))
        unset(p);
    else
        define(p);
    p->key.kind = TPI_TOKEN_END;
}

static void drop_definition(tpi_parser *p) {
    p->key.kind = TPI_TOKEN_END;
    p->skipping = true;
}

/* One warning is enough for a line. */
static bool is_first_on_line(tpi_parser *p, const tpi_token *token) {
    bool first = p->warned_line != token->place.line;
    p->warned_line = token->place.line;
    return first;
}

/* In g = r2=x*x; r2-1, the key r2 leaves g with nothing. What follows is the same mistake. */
static void refuse_cut_value(tpi_parser *p, const tpi_token *key) {
    TPI_SYNTAX_ERROR(
        p->load, p->key.place,
        "%.*s has no value, because \"%.*s=\" starts another definition (quote an "
        "expression that holds =, put blanks between definitions, or write \"\" for an "
        "empty value)",
        SHOWN(p->key), SHOWN(*key));
    p->key.kind = TPI_TOKEN_END;
    p->warned_line = key->place.line;
    const char *at = p->lexer.at, *end = at + TPI_MIN(p->lexer.end - at, LOOK_AHEAD);
    while (at < end && *at != ';' && *at != '\n' && *at != '#')
        at++;
    if (at < end && *at == ';' && key->place.source->numbered)
        p->dead_line = key->place.line;
}

/* For a key on the line of the definition before it, whose = the lexer has just passed. */
static void check_further_key(tpi_parser *p, const tpi_token *key) {
    if (!p->count) {
        refuse_cut_value(p, key);
        return;
    }
    bool compares = key->kind == TPI_TOKEN_WORD &&
                    (*p->lexer.at == '=' || strchr("<>!", key->text[key->length - 1]));
    bool has_comma = p->last.kind == TPI_TOKEN_WORD && p->last.text[p->last.length - 1] == ',';
    if (compares && is_first_on_line(p, key))
        tpi_warn_at(p->load->table, key->place,
                    "this = ends the value of %.*s, and defines the key \"%.*s\"; quote an "
                    "expression that holds =",
                    SHOWN(p->key), SHOWN(*key));
    else if (has_comma && is_first_on_line(p, key))
        tpi_warn_at(p->load->table, p->last.place,
                    "the comma is part of the value \"%.*s\"; blanks alone separate definitions",
                    SHOWN(p->last));
}

static void open_definition(tpi_parser *p, const tpi_token *key) {
    if (p->key.kind != TPI_TOKEN_END && !key->after_break && !key->after_comment &&
        key->kind != TPI_TOKEN_BROKEN)
        check_further_key(p, key);
    close_definition(p);
    if (p->dead_line && key->place.line == p->dead_line) {
        drop_definition(p);
        return;
    }
    if (key->kind == TPI_TOKEN_WORD && p->warned_line != key->place.line &&
        tpi_warn_if_remark_key(p->load->table, key->place, key->text, key->length))
        p->warned_line = key->place.line;
    p->key = *key;
    p->count = 0;
    p->split = p->skipping = p->remarked = false;
    tpi_emptied(&p->values);
    if (key->kind != TPI_TOKEN_BROKEN && !key->length)
        TPI_SYNTAX_ERROR(p->load, key->place, "a key cannot be empty");
    if (key->kind == TPI_TOKEN_BROKEN || !key->length)
        drop_definition(p);
}

static bool is_header(const tpi_parser *p, const tpi_token *token) {
    bool parted = p->count && (token->after_break || token->after_comment);
    if (token->kind != TPI_TOKEN_BRACKETS || (p->key.kind != TPI_TOKEN_END && !parted))
        return false;
    for (size_t i = 2; i + 1 < token->length; i++)
        if (!tpi_is_letter(token->text[i]) && !tpi_is_digit(token->text[i]) &&
            !strchr("_.-\"", token->text[i]))
            return false;
    return tpi_is_letter(token->text[1]);
}

static void report_stray(tpi_parser *p, const tpi_token *token) {
    bool after_definition = p->key.kind != TPI_TOKEN_END;
    tpi_token key = p->key;
    if (after_definition && !p->count) {
        TPI_SYNTAX_ERROR(p->load, key.place,
                         "%.*s has no value on its line (end the line with \\ to continue it)",
                         SHOWN(key));
        drop_definition(p);
        return;
    }
    close_definition(p);
    p->skipping = true;
    const char *mark = token->kind == TPI_TOKEN_WORD && token->place.source->numbered
                           ? tpi_remark_mark(token->text)
                           : NULL;
    if (mark)
        p->dead_line = token->place.line;
    if (mark)
        TPI_SYNTAX_ERROR(p->load, token->place,
                         "\"%.*s\" is not part of a definition (%s starts no comment; use #)",
                         SHOWN(*token), mark);
    else if (token->kind == TPI_TOKEN_BRACKETS)
        TPI_SYNTAX_ERROR(p->load, token->place,
                         "%.*s is not a section name: a letter, then letters, digits and _ . -",
                         SHOWN(*token));
    else if (after_definition && p->last.kind == TPI_TOKEN_WORD && p->last.length > 1 &&
             p->last.text[p->last.length - 1] == '\\')
        TPI_SYNTAX_ERROR(p->load, token->place,
                         "\"%.*s\" is not part of a definition (the \\ of \"%.*s\" continues the "
                         "line only if a blank comes before it)",
                         SHOWN(*token), SHOWN(p->last));
    else if (after_definition)
        TPI_SYNTAX_ERROR(p->load, token->place,
                         "\"%.*s\" is not part of a definition (write key = value, or end the line "
                         "of %.*s with \\ to continue it)",
                         SHOWN(*token), SHOWN(key));
    else
        TPI_SYNTAX_ERROR(p->load, token->place,
                         "\"%.*s\" is not part of a definition (write key = value)", SHOWN(*token));
}

/* A comment hides its line's end, so AMReX joins the next line to the definition. People continue
 * lists that way; but a word in the margin, or a word after a number, is a mistake. */
static bool is_stray_after_comment(const tpi_parser *p, const tpi_token *token) {
    if (!p->count || !token->after_comment || token->after_backslash ||
        token->kind != TPI_TOKEN_WORD || !tpi_is_letter(token->text[0]) ||
        tpi_is_literal(token->text, token->length))
        return false;
    return token->place.column <= p->key.place.column ||
           tpi_is_literal(p->last.text, p->last.length);
}

/* For the word that is the latest value. */
static void check_for_remark(tpi_parser *p, const tpi_token *next) {
    bool goes_on = next->kind != TPI_TOKEN_END && !next->after_break && !next->after_comment;
    const char *mark = tpi_remark_in_value(value_at(p, p->count - 1),
                                           p->count > 1 ? value_at(p, p->count - 2) : NULL,
                                           goes_on ? next->text : NULL);
    p->remarked |= mark != NULL;
    if (mark && is_first_on_line(p, &p->last))
        tpi_warn_at(p->load->table, p->last.place,
                    "%s starts no comment: it is part of the value of %.*s, and what follows it is "
                    "read too (use #, or quote it if it is a value)",
                    mark, SHOWN(p->key));
}

static void add_value(tpi_parser *p, const tpi_token *token, const tpi_token *next) {
    if (p->count && (token->kind == TPI_TOKEN_BRACKETS || p->first.kind == TPI_TOKEN_BRACKETS)) {
        TPI_SYNTAX_ERROR(p->load, token->place, "%.*s mixes an array in [ ] with other values",
                         SHOWN(p->key));
        drop_definition(p);
        return;
    }
    const char *copy = tpi_pool_text(&p->load->table->pool, token->text, token->length);
    tpi_put_bytes(&p->values, (const char *)&copy, sizeof copy);
    if (!copy || p->values.failed) {
        tpi_load_no_memory(p->load, token->place);
        drop_definition(p);
        return;
    }
    if (p->count == 1)
        p->split = p->first.kind == TPI_TOKEN_PARENTHESES && token->touching &&
                   token->kind == TPI_TOKEN_WORD && strchr("+-*/^<>", token->text[0]);
    if (p->count++ == 0)
        p->first = *token;
    p->last = *token;
    if (token->kind == TPI_TOKEN_WORD)
        check_for_remark(p, next);
}

static void take(tpi_parser *p, const tpi_token *token, const tpi_token *next) {
    p->skipping &= !token->after_break && !token->after_comment;
    if (p->skipping)
        return;
    if (token->kind == TPI_TOKEN_BROKEN) {
        if (token->after_break)
            close_definition(p);
        drop_definition(p);
    } else if (token->kind == TPI_TOKEN_EQUALS) {
        if (p->key.kind == TPI_TOKEN_END)
            TPI_SYNTAX_ERROR(p->load, token->place, "this = has no key before it");
        p->skipping = p->key.kind == TPI_TOKEN_END;
    } else if (is_header(p, token)) {
        close_definition(p);
        p->section = (tpi_token){.text = token->text + 1, .length = token->length - 2};
    } else if (p->key.kind == TPI_TOKEN_END || token->after_break ||
               is_stray_after_comment(p, token)) {
        report_stray(p, token);
    } else {
        add_value(p, token, next);
    }
}

tpi_parser tpi_parser_of(tpi_load *load, tpi_place start, tpi_text *text) {
    return (tpi_parser){.load = load,
                        .lexer = {.load = load,
                                  .source = start.source,
                                  .at = text->data,
                                  .end = text->data + text->length,
                                  .line_start = text->data,
                                  .line = start.line}};
}

void tpi_parse(tpi_parser *p) {
    tpi_token token = p->next.kind == TPI_TOKEN_END ? tpi_lex(&p->lexer) : p->next;
    while (token.kind != TPI_TOKEN_END && !p->load->include) {
        tpi_token next = tpi_lex(&p->lexer);
        if (next.kind == TPI_TOKEN_EQUALS && token.kind != TPI_TOKEN_EQUALS) {
            open_definition(p, &token);
            next = tpi_lex(&p->lexer);
        } else {
            take(p, &token, &next);
        }
        token = next;
    }
    p->next = token;
    if (!p->load->include)
        close_definition(p);
}

void tpi_parse_values(tpi_load *load, tpi_place place, const char *key, tpi_text *text) {
    tpi_parser p = tpi_parser_of(load, place, text);
    p.lexer.values_only = true;
    p.key = (tpi_token){.text = key, .length = strlen(key), .place = place, .kind = TPI_TOKEN_WORD};
    for (tpi_token token = tpi_lex(&p.lexer), next; token.kind != TPI_TOKEN_END; token = next) {
        next = tpi_lex(&p.lexer);
        token.place.column += place.column;
        take(&p, &token, &next);
    }
    close_definition(&p);
    tpi_text_release(&p.values);
}
