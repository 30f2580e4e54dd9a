#include "base/text.h"

#include "base/memory.h"
#include "base/progress.h"

#include <string.h>

tpi_text tpi_text_in(char *buffer, size_t bytes) {
    buffer[0] = '\0';
    return (tpi_text){.data = buffer, .capacity = bytes, .fixed = true};
}

void tpi_text_release(tpi_text *text) {
    if (!text->fixed)
        tpi_pages_unmap(text->data, text->capacity);
    *text = (tpi_text){0};
}

const char *tpi_text_string(const tpi_text *text) {
    return text->data ? text->data : "";
}

void tpi_text_cut(tpi_text *text, size_t length) {
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

/* Gives how many of `count` more bytes there is room for. */
static size_t make_room(tpi_text *text, size_t count) {
    if (count < text->capacity - text->length)
        return count;
    size_t capacity = TPI_MAX(2 * (text->length + count + 1), (size_t)4096);
    char *data =
        text->fixed || text->failed ? NULL : tpi_pages_grow(text->data, text->capacity, capacity);
    if (!data) {
        text->failed = true;
        return text->capacity ? text->capacity - text->length - 1 : 0;
    }
    text->data = data;
    text->capacity = capacity;
    return count;
}

void tpi_put_bytes(tpi_text *text, const char *bytes, size_t count) {
    if (!count || !(count = make_room(text, count)))
        return;
    tpi_progress();
    memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void tpi_put(tpi_text *text, const char *string) {
    tpi_put_bytes(text, string, strlen(string));
}

void tpi_put_repeated(tpi_text *text, char byte, size_t count) {
    if (!count || !(count = make_room(text, count)))
        return;
    memset(text->data + text->length, byte, count);
    text->length += count;
    text->data[text->length] = '\0';
}
