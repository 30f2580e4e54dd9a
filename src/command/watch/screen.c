#include "command/watch/screen.h"

#include "core/text/width.h"

#include <string.h>

#define HOME "\033[H"
#define CLEAR_LINE "\033[K"
#define CLEAR_BELOW "\033[J"

void tpi_put_redrawn(tpi_text *out, const char *lines, size_t rows, size_t columns) {
    size_t used = 1; /* by the cursor */
    tpi_put(out, HOME);
    while (*lines) {
        size_t start = out->length, length = strcspn(lines, "\n");
        tpi_put_bytes(out, lines, length);
        size_t width = tpi_text_width(tpi_text_string(out) + start);
        used += width ? (width + columns - 1) / columns : 1;
        if (rows && used > rows) {
            tpi_text_cut(out, start);
            break;
        }
        /* After a full row the cursor still stands on its last character. */
        tpi_put(out, width && width % columns == 0 ? "\n" : CLEAR_LINE "\n");
        lines += length + (lines[length] == '\n');
    }
    tpi_put(out, CLEAR_BELOW);
}
