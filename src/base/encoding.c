#include "base/encoding.h"

#include "base/error.h"

#include <iconv.h>
#include <string.h>

const char *tpi_marked_encoding(const tpi_text *text) {
    static const struct {
        const char *mark, *name;
        size_t bytes;
    } marks[] = {{"\xef\xbb\xbf", "UTF-8", 3},
                 {"\xff\xfe\0\0", "UTF-32", 4},
                 {"\0\0\xfe\xff", "UTF-32", 4},
                 {"\xff\xfe", "UTF-16", 2},
                 {"\xfe\xff", "UTF-16", 2}};
    for (size_t i = 0; i < TPI_COUNT(marks); i++)
        if (text->length >= marks[i].bytes &&
            memcmp(text->data, marks[i].mark, marks[i].bytes) == 0)
            return marks[i].name;
    return NULL;
}

tp_status tpi_to_utf8(tpi_text *text) {
    const char *encoding = tpi_marked_encoding(text);
    if (!encoding)
        return TP_OK;
    /* Not through iconv, which would refuse a stray byte even in a comment. */
    if (strcmp(encoding, "UTF-8") == 0) {
        memmove(text->data, text->data + 3, text->length - 3);
        tpi_text_cut(text, text->length - 3);
        return TP_OK;
    }
    tpi_text marked = *text;
    *text = (tpi_text){0};
    tpi_put_repeated(text, '\0', marked.length / 2 * 3); /* two bytes become at most three */
    char *in = marked.data, *out = text->data;
    size_t left = marked.length, room = text->length;
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool opened = converter != (iconv_t)-1;
    if (opened && !text->failed)
        iconv(converter, &in, &left, &out, &room);
    if (opened)
        iconv_close(converter);
    tpi_text_cut(text, text->length - room);
    tpi_text_release(&marked);
    if (text->failed)
        return TPI_FAIL(TP_NO_MEMORY, "out of memory");
    return left ? TPI_FAIL(TP_BAD_SYNTAX, "the file is in %s, but %s; save it as UTF-8", encoding,
                           opened ? "damaged" : "this system's iconv cannot read that")
                : TP_OK;
}

size_t tpi_line_of_nul(const tpi_text *text) {
    size_t line = 1;
    for (const char *at = tpi_text_string(text); (at = strchr(at, '\n')); at++)
        line++;
    return line;
}
