#include "command/amrex_log/lines.h"

#include "base/compiler.h"

#include <string.h>

/* Moves the unread part to the front and adds to it. False if nothing was added. */
static bool refill(tpi_lines *lines) {
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    size_t added = fread(lines->buffer + lines->end, 1, TPI_LINE_BYTES - lines->end, lines->file);
    lines->end += added;
    lines->buffer[lines->end] = '\0';
    return added > 0;
}

/* Gives the length of the line at `start`, once all of it is in the buffer; 0 if it is too long. */
static size_t whole_line(tpi_lines *lines) {
    bool too_long = false;
    for (;;) {
        size_t length =
            lines->start < lines->end ? strcspn(lines->buffer + lines->start, "\r\n") : 0;
        if (length == TPI_LINE_BYTES) {
            too_long = true;
            lines->start = lines->end;
        } else if (lines->start + length < lines->end || !refill(lines)) {
            lines->start += too_long ? length : 0;
            return too_long ? 0 : length;
        }
    }
}

/* Without the blanks and colour codes that end it, such as the ESC [0m of a terminal's record. */
static size_t trimmed_length(const char *line, size_t length) {
    for (;;) {
        while (length && (line[length - 1] == ' ' || line[length - 1] == '\t'))
            length--;
        if (!length || (line[length - 1] != 'm' && line[length - 1] != 'K'))
            return length;
        size_t code = length - 1;
        while (code && strchr("0123456789;", line[code - 1]))
            code--;
        if (code < 2 || memcmp(line + code - 2, "\033[", 2) != 0)
            return length;
        length = code - 2;
    }
}

char *tpi_lines_next(tpi_lines *lines) {
    for (;;) {
        size_t length = whole_line(lines);
        if (lines->start == lines->end)
            return NULL;
        char *line = lines->buffer + lines->start;
        lines->number = lines->newlines + 1;
        lines->newlines += line[length] == '\n';
        lines->start = TPI_MIN(lines->start + length + 1, lines->end);
        length = trimmed_length(line, length);
        line[length] = '\0';
        if (length)
            return line;
    }
}
