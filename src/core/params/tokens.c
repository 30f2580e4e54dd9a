/* Finds the next token, and reads words and quoted text. */
#include "core/params/characters.h"
#include "core/params/lexer.h"
#include "core/params/number.h"

/* Each unclosed token costs a scan to the end of the text. */
enum { MOST_UNCLOSED = 20 };

static void skip_comment(tpi_lexer *lexer) {
    lexer->at += strcspn(lexer->at, "\r\n");
    if (*tpi_skip_spaces(lexer->at) != '\n')
        tpi_warn_at(lexer->load->table, tpi_lexer_place(lexer, lexer->at),
                    "a lone CR does not end a line in this file, so what follows it is skipped");
    lexer->at += strcspn(lexer->at, "\n");
}

static bool skip_backslash(tpi_lexer *lexer) {
    size_t length = tpi_continuation_length(lexer->at);
    for (size_t i = 0; i < length; i++)
        tpi_lexer_step(lexer);
    if (length || lexer->values_only)
        return length;
    char next = *tpi_skip_spaces(lexer->at + 1);
    tpi_place place = tpi_lexer_place(lexer, lexer->at);
    if (next == '#')
        tpi_warn_at(lexer->load->table, place,
                    "this \\ continues the line; AMReX reads it as a value, because a comment "
                    "follows it");
    else if (next == '\n')
        tpi_warn_at(
            lexer->load->table, place,
            "this \\ is a value and does not continue the line, because a blank follows it");
    lexer->at += next == '#';
    return next == '#';
}

static void skip_gap(tpi_lexer *lexer, tpi_token *token) {
    const char *start = lexer->at;
    /* Nearly every token starts with a byte that ends this loop at once. */
    while (((signed char)*lexer->at <= '#' || *lexer->at == '\\') && lexer->at < lexer->end) {
        char c = *lexer->at;
        if (c == ' ') {
            lexer->at++;
        } else if (tpi_is_blank(c) || !c) {
            token->after_break |= c == '\n';
            tpi_lexer_step(lexer);
        } else if (c == '#' && !lexer->values_only) {
            token->after_comment = true;
            skip_comment(lexer);
            tpi_lexer_step(lexer);
        } else if (c == '\\' && skip_backslash(lexer)) {
            token->after_backslash = true;
        } else if (tpi_plain(lexer->at) == ' ') {
            tpi_warn_of_lookalike(lexer, ' ');
            lexer->at += tpi_plain_character(lexer->at, &c);
        } else {
            break;
        }
    }
    token->touching = lexer->at == start;
}

/* AMReX keeps a # inside a word, as in run#3. After a number, or before prose, it is a comment. */
static bool starts_comment(const tpi_lexer *lexer, const char *word, size_t length) {
    const char *after = lexer->at + 1, *next = tpi_skip_spaces(after);
    bool prose = next != after && !strchr("\n#=\\", *next);
    return !lexer->values_only && (prose || tpi_is_literal(word, length));
}

static void lex_word(tpi_lexer *lexer, tpi_token *token) {
    char *out = lexer->at;
    /* Nearly every word ends in this loop, which leaves the text as it is. */
    while ((signed char)*out > '#' && *out != '=')
        out++;
    lexer->at = out;
    bool has_hash = false;
    for (;;) {
        char c = *lexer->at;
        if (tpi_is_blank(c) || !c || (c == '=' && !lexer->values_only))
            break;
        if (c == '#' && !has_hash &&
            starts_comment(lexer, token->text, (size_t)(out - token->text))) {
            tpi_warn_at(lexer->load->table, tpi_lexer_place(lexer, lexer->at),
                        "this # starts a comment; AMReX reads it as part of \"%.*s\", because no "
                        "blank comes before it",
                        tpi_shown_bytes(token->text, (size_t)(out - token->text)), token->text);
            skip_comment(lexer);
            break;
        }
        has_hash |= c == '#';
        if (tpi_is_ascii(c))
            *out++ = *lexer->at++;
        else if (tpi_plain(lexer->at) != ' ')
            tpi_lexer_copy(lexer, &out);
        else
            break;
    }
    token->length = (size_t)(out - token->text);
}

/* The first straight or curly quote from `at` to the end of its line; NULL if there is none. */
static char *quote_on_line(char *at) {
    for (; *at != '\n' && *at; at++)
        if (tpi_plain(at) == '"')
            return at;
    return NULL;
}

static void take_quoted(tpi_lexer *lexer, tpi_token *token, const char *close, size_t close_bytes) {
    char *out = lexer->at;
    token->text = out;
    tpi_lexer_copy_quoted(lexer, &out, close);
    token->length = (size_t)(out - token->text);
    lexer->at += close_bytes;
    if (!lexer->warned_of_quoted)
        lexer->warned_of_quoted =
            tpi_warn_if_pasted(lexer->load->table, token->place, token->text, token->length);
}

static bool lex_triple_quoted(tpi_lexer *lexer, tpi_token *token) {
    const char *close = memmem(lexer->at + 3, (size_t)(lexer->end - lexer->at - 3), "\"\"\"", 3);
    if (!close)
        return false;
    lexer->at += 3;
    if (*lexer->at == '\n')
        tpi_lexer_step(lexer);
    take_quoted(lexer, token, close, 3);
    return true;
}

/* A curly quote closes only what a curly quote opened, or what would stay open on its line. */
static char *closing_quote(const tpi_lexer *lexer, char *inside, bool curly) {
    char *first = quote_on_line(inside);
    if (curly) {
        for (char *at = inside; !first && (at = memchr(at, '\n', (size_t)(lexer->end - at)));)
            first = quote_on_line(++at);
        return first;
    }
    char *straight = memchr(inside, '"', (size_t)(lexer->end - inside));
    return first && (!straight || memchr(inside, '\n', (size_t)(straight - inside))) ? first
                                                                                     : straight;
}

/* Whether the quote at `close` really opens the value of a later line: key = "word. */
static bool opens_later_value(const char *inside, const char *close) {
    const char *before = close;
    while (before > inside && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    return before > inside && before[-1] == '=' && !tpi_is_blank(close[1]) &&
           memchr(inside, '\n', (size_t)(close - inside));
}

static bool lex_quoted(tpi_lexer *lexer, tpi_token *token) {
    char plain = 0, *inside = lexer->at + tpi_plain_character(lexer->at, &plain);
    bool curly = *lexer->at != '"';
    const char *close = closing_quote(lexer, inside, curly);
    if (!close || opens_later_value(inside, close))
        return false;
    if (curly || *close != '"')
        tpi_warn_of_lookalike(lexer, '"');
    lexer->at = inside;
    take_quoted(lexer, token, close, tpi_plain_character(close, &plain));
    if (lexer->line != token->place.line && !tpi_is_blank(*lexer->at) && *lexer->at != '#')
        tpi_warn_at(lexer->load->table, token->place,
                    "this quote closes on line %u, at the start of a word: is it left open?",
                    (unsigned)lexer->line);
    return true;
}

static void skip_unclosed(tpi_lexer *lexer, const tpi_token *token, const char *opener) {
    size_t length = strcspn(lexer->at, "\r\n");
    TPI_SYNTAX_ERROR(lexer->load, token->place, "this %s is never closed: %.*s", opener,
                     tpi_shown_bytes(lexer->at, length), lexer->at);
    lexer->broken = true;
    skip_comment(lexer);
    if (++lexer->unclosed == MOST_UNCLOSED)
        lexer->at = lexer->end;
}

tpi_token tpi_lex(tpi_lexer *lexer) {
    tpi_token token = {0};
    skip_gap(lexer, &token);
    token.text = lexer->at;
    token.place = tpi_lexer_place(lexer, lexer->at);
    if (lexer->at >= lexer->end)
        return token;
    char first = tpi_plain(lexer->at);
    lexer->broken = false;
    if (first == '=' && !lexer->values_only) {
        token.kind = TPI_TOKEN_EQUALS;
        lexer->at++;
    } else if (first == '"') {
        token.kind = TPI_TOKEN_QUOTED;
        bool triple = strncmp(lexer->at, "\"\"\"", 3) == 0;
        if (!(triple ? lex_triple_quoted : lex_quoted)(lexer, &token))
            skip_unclosed(lexer, &token,
                          triple              ? "triple quote"
                          : *lexer->at == '"' ? "quote"
                                              : "curly quote");
    } else if (first == '(' || first == '{' || first == '[') {
        if (!tpi_lex_group(lexer, &token))
            skip_unclosed(lexer, &token,
                          first == '('   ? "parenthesis"
                          : first == '{' ? "brace"
                                         : "bracket");
    } else {
        token.kind = TPI_TOKEN_WORD;
        lex_word(lexer, &token);
    }
    if (lexer->broken)
        token.kind = TPI_TOKEN_BROKEN;
    return token;
}
