#include "command/amrex_log/lines.h"

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

static bool is_ascii(const char *text, size_t bytes) {
    uint64_t all = 0, word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, all |= word)
        memcpy(&word, text + bytes - sizeof word, sizeof word);
    memcpy(&word, text, bytes);
    return !((all | word) & 0x8080808080808080U);
}

/* Moves the unread part to the front and adds to it. False if nothing was added. */
static bool refill(tpi_lines *lines) {
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    size_t added = fread(lines->buffer + lines->end, 1, TPI_LINE_BYTES - lines->end, lines->file);
    lines->end += added;
    lines->buffer[lines->end] = '\0';
    lines->is_ascii = is_ascii(lines->buffer, lines->end);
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

/* How many bytes at `at` are a space of UTF-8, or of no width. */
static size_t space_bytes(const unsigned char *at, bool *has_width) {
    *has_width = true;
    if (at[0] == 0xC2 && at[1] == 0xA0)
        return 2;
    if ((at[0] & 0xF0) != 0xE0 || (at[1] & 0xC0) != 0x80 || (at[2] & 0xC0) != 0x80)
        return 0;
    unsigned code = (at[0] & 0x0FU) << 12 | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU);
    *has_width = (code >= 0x2000 && code <= 0x200A) || code == 0x1680 || code == 0x202F ||
                 code == 0x205F || code == 0x3000;
    return *has_width || code == 0x200B || code == 0x2060 || code == 0xFEFF ? 3 : 0;
}

/* Web pages and mail keep columns apart with no-break spaces. Gives the new length. */
static size_t plain_spaces(char *line, size_t length) {
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        bool has_width = false;
        size_t bytes = space_bytes((unsigned char *)line + at, &has_width);
        /* That of Latin-1, since no character of UTF-8 starts with this byte. */
        if (line[at] == '\xA0' && (!kept || !(line[kept - 1] & 0x80)))
            bytes = 1, has_width = true;
        if (!bytes)
            line[kept++] = line[at++];
        else if (has_width)
            line[kept++] = ' ';
        at += bytes;
    }
    return kept;
}

/* Without the blanks, Markdown's backticks and colour codes that end it, such as ESC [0m. */
static size_t trimmed_length(const char *line, size_t length) {
    for (;;) {
        while (length &&
               (line[length - 1] == ' ' || line[length - 1] == '\t' || line[length - 1] == '`'))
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
        length = trimmed_length(line, lines->is_ascii ? length : plain_spaces(line, length));
        line[length] = '\0';
        if (length)
            return line;
    }
}
