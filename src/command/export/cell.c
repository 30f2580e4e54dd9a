#include "command/export/cell.h"

#include "base/escape.h"

#include <string.h>

/* A leading apostrophe keeps a spreadsheet from running the text as a formula. Some spreadsheets
 * split at semicolons, so those are quoted too. */
void tpi_csv_put(tpi_text *out, const char *printable) {
    const char *text = printable;
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, "\",;") || *text == ' ';
    tpi_put(out, quoted ? "\"" : "");
    tpi_put(out, first && strchr("=+-@", first) ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        tpi_put_bytes(out, text, (size_t)(quote - text));
        tpi_put(out, "\"\"");
    }
    tpi_put(out, text);
    tpi_put(out, quoted ? "\"," : ",");
}

void tpi_csv_put_name(tpi_text *out, const char *name) {
    tpi_text printable = {0};
    tpi_put_printable(&printable, name);
    tpi_csv_put(out, tpi_text_string(&printable));
    out->failed |= printable.failed;
    tpi_text_release(&printable);
}
