#include "base/escape.h"

size_t tpi_utf8_decode(const char *at, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *byte = (const unsigned char *)at;
    *character = byte[0];
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xc0 || byte[0] > 0xf4)
        return 0;
    size_t length = byte[0] < 0xe0 ? 2 : byte[0] < 0xf0 ? 3 : 4;
    uint32_t code = byte[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (byte[i] & 0x3fU);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *character = code;
    return length;
}

/* Also the characters that end a line or reorder the text around them. */
static bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

void tpi_put_json(tpi_text *text, const char *string) {
    tpi_put(text, "\"");
    const char *plain = string;
    while (*string) {
        uint32_t c = 0;
        size_t length = tpi_utf8_decode(string, &c);
        if (length && !is_control(c) && c != '"' && c != '\\' && c != '<') {
            string += length;
            continue;
        }
        tpi_put_bytes(text, plain, (size_t)(string - plain));
        if (!length)
            tpi_printf(text, "\\\\x%02x", c);
        else if (c == '"' || c == '\\' || c == '\n')
            tpi_printf(text, "\\%c", c == '\n' ? 'n' : (int)c);
        else
            tpi_printf(text, "\\u%04x", c);
        plain = string += length ? length : 1;
    }
    tpi_put_bytes(text, plain, (size_t)(string - plain));
    tpi_put(text, "\"");
}

void tpi_put_printable(tpi_text *text, const char *string) {
    const char *plain = string;
    while (*string) {
        uint32_t c = 0;
        size_t length = tpi_utf8_decode(string, &c);
        if (length && !is_control(c)) {
            string += length;
            continue;
        }
        tpi_put_bytes(text, plain, (size_t)(string - plain));
        tpi_printf(text, "\\x%02x", (unsigned)(unsigned char)*string);
        plain = ++string;
    }
    tpi_put_bytes(text, plain, (size_t)(string - plain));
}
