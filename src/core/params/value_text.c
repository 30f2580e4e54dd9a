#include "core/params/value_text.h"

#include "core/params/expression.h"

#include <string.h>

static void put_unbroken(tpi_text *text, const char *string) {
    while (*string) {
        size_t length = strcspn(string, "\r\n");
        tpi_put_bytes(text, string, length);
        string += length + (string[length] != '\0');
    }
}

static void join(tpi_text *text, const tpi_definition *definition, size_t count) {
    tpi_emptied(text);
    for (size_t i = 0; i < count; i++) {
        tpi_put(text, i > (size_t)definition->split ? " " : "");
        put_unbroken(text, definition->values[i]);
    }
}

static void any_name(tpi_expression *expression, const char *name, size_t length,
                     tpi_number *value) {
    (void)expression, (void)name, (void)length;
    *value = (tpi_number){.real = 1, .integer = 1};
}

static bool is_expression(const char *text) {
    tpi_expression expression = {.resolve = any_name};
    tpi_evaluate_text(&expression, text);
    return expression.fault.status == TP_OK;
}

static void warn_of_first_line(tpi_keyset *table, const tpi_key *entry, const char *value) {
    size_t length = strcspn(value, "\n");
    if (tpi_is_literal(value, length) && value[length + strspn(value + length, " \t\r\n")])
        tpi_warn_about(table, entry, TPI_ODD_LINES,
                       "is read whole; AMReX reads only its first line");
}

const char *tpi_expression_text(tpi_keyset *table, const tpi_key *entry, size_t index,
                                tpi_text *text) {
    const tpi_definition *definition = entry->last;
    size_t count = definition->shown.count;
    if (!count)
        return "";
    if (index == TPI_JOINED && count > 1) {
        join(text, definition, count);
    } else if (index == TPI_SCALAR && definition->split) {
        join(text, definition, count);
        if (count > 2 && !is_expression(tpi_text_string(text))) {
            join(text, definition, 2);
            tpi_warn_about(table, entry, TPI_ODD_SEVERAL,
                           "has several values; only the first is read");
        }
        tpi_warn_about(table, entry, TPI_ODD_SPLIT,
                       "is read as one expression; AMReX reads only %.*s (quotes make them agree)",
                       tpi_shown_bytes(definition->values[0], strlen(definition->values[0])),
                       definition->values[0]);
    } else {
        const char *value = definition->values[index < count ? index : 0];
        if (!strpbrk(value, "\r\n"))
            return value;
        warn_of_first_line(table, entry, value);
        put_unbroken(tpi_emptied(text), value);
    }
    return text->failed ? NULL : tpi_text_string(text);
}
