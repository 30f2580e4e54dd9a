/* The tokens in parentheses, braces and brackets, and the elements of an array. */
#include "core/params/characters.h"
#include "core/params/lexer.h"

/* Just past the string whose quote is at `at`, in which \ protects a character. */
static const char *past_string(const char *at, const char *end) {
    bool curly = *at != '"';
    char plain = 0;
    for (at += tpi_plain_character(at, &plain); at < end;) {
        bool straight = *at == '"';
        at += tpi_plain_character(at, &plain);
        if (straight || (curly && plain == '"'))
            return at;
        at += plain == '\\' && at < end;
    }
    return end;
}

static const char *find_end(const tpi_lexer *lexer, char opener, char closer) {
    size_t depth = 0;
    for (const char *at = lexer->at; at < lexer->end;) {
        char c = *at;
        if (c == '#' && !lexer->values_only)
            at += strcspn(at, "\n");
        else if (opener == '[' && tpi_plain(at) == '"')
            at = past_string(at, lexer->end);
        else
            at += tpi_plain_character(at, &c);
        depth += c == opener;
        if (c == closer && --depth == 0)
            return at;
    }
    return NULL;
}

/* Only the two quotes may be lookalikes. */
static void copy_string(tpi_lexer *lexer, char **out, const char *end) {
    const char *close = past_string(lexer->at, end) - 1;
    while ((*close & 0xc0) == 0x80)
        close--;
    tpi_lexer_copy(lexer, out);
    tpi_lexer_copy_quoted(lexer, out, close);
    tpi_lexer_copy(lexer, out);
}

/* Whether only a blank parts two elements: [1 2] or [a b], but not [1 + 2]. Braces may hold
 * anything, so there only numbers count. */
static bool lacks_comma(char opener, char before, const char *after) {
    char next = 0;
    size_t length = tpi_plain_character(after, &next);
    if (next == '-' || next == '+')
        next = after[length];
    if (opener == '[' && (tpi_is_letter(before) || before == '"' || before == '_'))
        before = '0';
    if (opener == '[' && (tpi_is_letter(next) || next == '"' || next == '_'))
        next = '0';
    return (tpi_is_digit(before) || before == '.') && (tpi_is_digit(next) || next == '.');
}

/* Moves past one blank, comment or continuation, if there is one. */
static bool skip_filler(tpi_lexer *lexer) {
    char plain = tpi_plain(lexer->at), dropped[1], *out = dropped;
    if (plain == '#' && !lexer->values_only)
        lexer->at += strcspn(lexer->at, "\n");
    else if (!plain || tpi_is_blank(plain) || tpi_continuation_length(lexer->at))
        tpi_lexer_copy(lexer, &out);
    else
        return false;
    return true;
}

static char *copy_stripped(tpi_lexer *lexer, const char *end, const tpi_token *token) {
    char opener = *lexer->at, *out = lexer->at;
    bool parted = false, repaired = false;
    long parentheses = 0;
    while (lexer->at < end) {
        if (skip_filler(lexer)) {
            parted = true;
            continue;
        }
        if (parted && parentheses <= 0 && lacks_comma(opener, out[-1], lexer->at)) {
            *out++ = ',';
            repaired = true;
        }
        parted = false;
        parentheses += (*lexer->at == '(') - (*lexer->at == ')');
        if (opener == '[' && tpi_plain(lexer->at) == '"')
            copy_string(lexer, &out, end);
        else
            tpi_lexer_copy(lexer, &out);
    }
    if (repaired)
        tpi_warn_at(lexer->load->table, token->place,
                    "a comma is missing, so this is read as %.*s; AMReX would run the elements "
                    "together",
                    tpi_shown_bytes(token->text, (size_t)(out - token->text)), token->text);
    return out;
}

static char *copy_without_comments(tpi_lexer *lexer, const char *end) {
    char *out = lexer->at;
    while (lexer->at < end) {
        if (*lexer->at == '#' && !lexer->values_only)
            lexer->at += strcspn(lexer->at, "\n");
        else
            tpi_lexer_copy(lexer, &out);
    }
    return out;
}

bool tpi_lex_group(tpi_lexer *lexer, tpi_token *token) {
    static const char openers[] = "({[", closers[] = ")}]";
    static const tpi_token_kind kinds[] = {TPI_TOKEN_PARENTHESES, TPI_TOKEN_BRACES,
                                           TPI_TOKEN_BRACKETS};
    size_t which = (size_t)(strchr(openers, *lexer->at) - openers);
    const char *end = find_end(lexer, openers[which], closers[which]);
    if (!end)
        return false;
    token->kind = kinds[which];
    end = token->kind == TPI_TOKEN_PARENTHESES ? copy_without_comments(lexer, end)
                                               : copy_stripped(lexer, end, token);
    token->length = (size_t)(end - token->text);
    return true;
}

/* The comma after the element at `at`, or `end`. */
static const char *element_end(const char *at, const char *end, bool *nested) {
    for (long depth = 0; at < end && (*at != ',' || depth > 0);) {
        *nested |= *at == '[' && (at[-1] == '[' || at[-1] == ',');
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at = *at == '"' ? past_string(at, end) : at + 1;
    }
    return at;
}

static bool fill_array(tpi_pool *pool, tpi_definition *definition, tpi_array *array,
                       size_t length) {
    const char *at = array->text + 1, *end = array->text + length - 1;
    for (size_t i = 0; i < definition->shown.count; i++) {
        const char *stop = element_end(at, end, &array->nested);
        size_t bytes = (size_t)(stop - at), quote = bytes >= 2 && *at == '"' && stop[-1] == '"';
        array->quoted[i] = quote;
        if (!(definition->values[i] = tpi_pool_text(pool, at + quote, bytes - 2 * quote)))
            return false;
        at = stop + 1;
    }
    definition->array = array;
    return true;
}

tpi_definition *tpi_parse_array(tpi_load *load, tpi_place place, const char *key, const char *text,
                                size_t length) {
    size_t count = 0;
    bool nested = false;
    for (const char *at = text + 1, *end = text + length - 1; at < end; count++) {
        if (*at == ',') {
            TPI_SYNTAX_ERROR(load, place, "%s = %.*s has an empty element", key,
                             tpi_shown_bytes(text, length), text);
            return NULL;
        }
        at = element_end(at, end, &nested) + 1;
    }
    tpi_pool *pool = &load->table->pool;
    tpi_definition *definition = tpi_definition_new(load->table, place, count);
    tpi_array *array = tpi_pool_alloc(pool, sizeof *array + count * sizeof(bool));
    if (definition && array && (array->text = tpi_pool_text(pool, text, length)) &&
        fill_array(pool, definition, array, length))
        return definition;
    tpi_load_no_memory(load, place);
    return NULL;
}
