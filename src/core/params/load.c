#include "core/params/load.h"

#include "base/encoding.h"
#include "base/escape.h"

#include <string.h>

enum { MOST_ERRORS = 1000 };

void tpi_load_error(tpi_load *load, tpi_place place, tp_status status, const char *format, ...) {
    if (load->errors > MOST_ERRORS)
        return;
    char message[TPI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    tpi_describe(message, place, NULL, format, arguments);
    va_end(arguments);
    if (load->errors == 0) {
        load->status = status;
        memcpy(load->message, message, strlen(message) + 1);
    }
    if (load->errors++ < MOST_ERRORS)
        tpi_deliver(load->table, place, true, message);
    else
        tpi_deliver(load->table, (tpi_place){0}, true, "further errors are left out");
}

void tpi_load_no_memory(tpi_load *load, tpi_place place) {
    tpi_load_error(load, place, TP_NO_MEMORY, "out of memory for parameters");
}

bool tpi_refuse_stray_byte(tpi_load *load, tpi_place place, const char *at) {
    uint32_t byte = 0;
    if (!place.source->numbered || tpi_utf8_decode(at, &byte))
        return false;
    TPI_SYNTAX_ERROR(
        load, place,
        "the byte 0x%02x is not UTF-8; save the text as UTF-8, or put it in double quotes "
        "to keep the byte",
        (unsigned)byte);
    return true;
}

/* Where the only LF, if any, is the last byte, CR ends the lines. */
static void convert_carriage_returns(tpi_load *load, tpi_place start, tpi_text *text) {
    size_t length = text->length > 2 ? text->length - 2 : 0;
    if (!length || memchr(text->data, '\n', length + 1) || !memchr(text->data, '\r', length))
        return;
    for (char *at = text->data; (at = strchr(at, '\r'));)
        *at = '\n';
    if (strpbrk(text->data, "#&"))
        tpi_warn_at(load->table, start,
                    "lines end in CR alone, so AMReX would stop reading at the first comment");
}

bool tpi_decode(tpi_load *load, const tpi_key_source *source, tpi_text *text) {
    tpi_place start = {source, 1, 0};
    const char *encoding = tpi_marked_encoding(text);
    tp_status status = tpi_to_utf8(text);
    if (status == TP_OK && strlen(tpi_text_string(text)) < text->length)
        status = TPI_FAIL(TP_BAD_SYNTAX, TPI_NUL_MESSAGE);
    if (status != TP_OK) {
        start.line = (uint32_t)tpi_line_of_nul(text);
        tpi_load_error(load, start, status, "%s", tp_last_error());
        return false;
    }
    if (encoding && strcmp(encoding, "UTF-8") == 0)
        tpi_warn_at(load->table, start, "the byte-order mark is ignored; AMReX reads it as text");
    else if (encoding)
        tpi_warn_at(load->table, start, "the file is in %s, which AMReX cannot read", encoding);
    if (source->numbered)
        convert_carriage_returns(load, start, text);
    if (!text->length || text->data[text->length - 1] != '\n')
        tpi_put(text, "\n");
    if (text->failed)
        tpi_load_no_memory(load, start);
    return !text->failed;
}
