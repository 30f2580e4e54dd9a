#include "core/text/width.h"

#include "base/escape.h"

#include <string.h>

typedef struct range {
    uint32_t first, last;
} range;

/* Unicode 14.0.0's East Asian widths W and F. */
static const range wide[] = {
    {0x1100, 0x115f},   {0x231a, 0x231b},   {0x2329, 0x232a},   {0x23e9, 0x23ec},
    {0x23f0, 0x23f0},   {0x23f3, 0x23f3},   {0x25fd, 0x25fe},   {0x2614, 0x2615},
    {0x2648, 0x2653},   {0x267f, 0x267f},   {0x2693, 0x2693},   {0x26a1, 0x26a1},
    {0x26aa, 0x26ab},   {0x26bd, 0x26be},   {0x26c4, 0x26c5},   {0x26ce, 0x26ce},
    {0x26d4, 0x26d4},   {0x26ea, 0x26ea},   {0x26f2, 0x26f3},   {0x26f5, 0x26f5},
    {0x26fa, 0x26fa},   {0x26fd, 0x26fd},   {0x2705, 0x2705},   {0x270a, 0x270b},
    {0x2728, 0x2728},   {0x274c, 0x274c},   {0x274e, 0x274e},   {0x2753, 0x2755},
    {0x2757, 0x2757},   {0x2795, 0x2797},   {0x27b0, 0x27b0},   {0x27bf, 0x27bf},
    {0x2b1b, 0x2b1c},   {0x2b50, 0x2b50},   {0x2b55, 0x2b55},   {0x2e80, 0x303e},
    {0x3041, 0x3247},   {0x3250, 0x4dbf},   {0x4e00, 0xa4c6},   {0xa960, 0xa97c},
    {0xac00, 0xd7a3},   {0xf900, 0xfad9},   {0xfe10, 0xfe19},   {0xfe30, 0xfe6b},
    {0xff01, 0xff60},   {0xffe0, 0xffe6},   {0x16fe0, 0x1b2fb}, {0x1f004, 0x1f004},
    {0x1f0cf, 0x1f0cf}, {0x1f18e, 0x1f18e}, {0x1f191, 0x1f19a}, {0x1f200, 0x1f320},
    {0x1f32d, 0x1f335}, {0x1f337, 0x1f37c}, {0x1f37e, 0x1f393}, {0x1f3a0, 0x1f3ca},
    {0x1f3cf, 0x1f3d3}, {0x1f3e0, 0x1f3f0}, {0x1f3f4, 0x1f3f4}, {0x1f3f8, 0x1f43e},
    {0x1f440, 0x1f440}, {0x1f442, 0x1f4fc}, {0x1f4ff, 0x1f53d}, {0x1f54b, 0x1f54e},
    {0x1f550, 0x1f567}, {0x1f57a, 0x1f57a}, {0x1f595, 0x1f596}, {0x1f5a4, 0x1f5a4},
    {0x1f5fb, 0x1f64f}, {0x1f680, 0x1f6c5}, {0x1f6cc, 0x1f6cc}, {0x1f6d0, 0x1f6d2},
    {0x1f6d5, 0x1f6df}, {0x1f6eb, 0x1f6ec}, {0x1f6f4, 0x1f6fc}, {0x1f7e0, 0x1f7f0},
    {0x1f90c, 0x1f93a}, {0x1f93c, 0x1f945}, {0x1f947, 0x1f9ff}, {0x1fa70, 0x1faf6},
    {0x20000, 0x3fffd}};

/* The common combining marks, joiners and variation selectors. */
static const range narrow[] = {
    {0x300, 0x36f},   {0x483, 0x489},   {0x591, 0x5bd},   {0x610, 0x61a},   {0x64b, 0x65f},
    {0x941, 0x948},   {0x94d, 0x94d},   {0xe31, 0xe31},   {0xe34, 0xe3a},   {0xe47, 0xe4e},
    {0x1160, 0x11ff}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x200b, 0x200f}, {0x2060, 0x2064},
    {0x20d0, 0x20ff}, {0x3099, 0x309a}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f}, {0xfeff, 0xfeff}};

static bool is_in(const range *ranges, size_t count, uint32_t c) {
    for (size_t i = 0; i < count && c >= ranges[i].first; i++)
        if (c <= ranges[i].last)
            return true;
    return false;
}

/* Moves past one character and gives its width, which is at least `least`. */
static size_t step(const char **at, size_t least) {
    uint32_t c = (unsigned char)**at;
    size_t length = c < 0x80 ? 1 : tpi_utf8_decode(*at, &c);
    *at += TPI_MAX(length, (size_t)1);
    if (is_in(narrow, TPI_COUNT(narrow), c))
        return least;
    return is_in(wide, TPI_COUNT(wide), c) ? 2 : 1;
}

static size_t measure(const char *text, size_t least) {
    size_t width = 0;
    while (*text)
        width += step(&text, least);
    return width;
}

size_t tpi_text_width(const char *printable) {
    return measure(printable, 0);
}

/* The end of the longest start of `text` that fits. Marks count here, or a pile of them would. */
static const char *fit(const char *text, size_t columns) {
    for (const char *next = text; *text; text = next) {
        size_t width = step(&next, 1);
        if (width > columns)
            break;
        columns -= width;
    }
    return text;
}

void tpi_put_name(tpi_text *out, const char *name, size_t columns) {
    size_t start = out->length;
    tpi_put_printable(out, *name ? name : "(unnamed)");
    if (out->failed || out->length - start <= columns)
        return;
    char *whole = out->data + start;
    size_t width = measure(whole, 1), tail_columns = (columns - 1) / 2;
    if (width <= columns)
        return;
    char tail[4 * TPI_REPORT_COLUMNS];
    const char *end = fit(whole, width - tail_columns);
    if (measure(end, 1) > tail_columns)
        step(&end, 1);
    tpi_format(tail, sizeof tail, "%s", end);
    tpi_text_cut(out, (size_t)(fit(whole, columns - 1 - tail_columns) - out->data));
    tpi_put(out, TPI_ELLIPSIS);
    tpi_put(out, tail);
}

/* A per cent sign stays with its number. */
void tpi_put_wrapped(tpi_text *out, const char *printable, size_t indent) {
    for (size_t margin = 0; *printable; margin = indent) {
        const char *end = fit(printable, TPI_REPORT_COLUMNS - margin), *blank = end;
        while (*end && blank > printable + indent && (*blank != ' ' || blank[1] == '%'))
            blank--;
        end = blank > printable + indent ? blank : end;
        tpi_put_repeated(out, ' ', margin);
        tpi_put_bytes(out, printable, (size_t)(end - printable));
        tpi_put(out, "\n");
        printable = end + strspn(end, " ");
    }
}
