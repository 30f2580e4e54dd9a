/* A file's bytes, and the encodings and line ends that people save. */
#include "core/params/load.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static tp_status too_large(void) {
    return TPI_FAIL(TP_OVER_LIMIT, "it is over the limit of %d MiB", TPI_MOST_BYTES >> 20);
}

static tp_status read_all(int descriptor, tpi_text *contents) {
    struct stat about;
    if (fstat(descriptor, &about) != 0 || fcntl(descriptor, F_SETFL, 0) != 0)
        return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
    if (about.st_size > TPI_MOST_BYTES)
        return too_large();
    /* Room for the whole file at once saves copying it as it grows. */
    tpi_put_repeated(contents, '\0', (size_t)about.st_size);
    tpi_text_cut(contents, 0);
    for (;;) {
        char block[16 << 10];
        ssize_t count = read(descriptor, block, sizeof block);
        if (count == 0 && !contents->failed)
            return TP_OK;
        if (count < 0 && errno != EINTR)
            return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
        tpi_put_bytes(contents, block, count < 0 ? 0 : (size_t)count);
        if (contents->failed)
            return TPI_FAIL(TP_NO_MEMORY, "out of memory");
        if (contents->length > TPI_MOST_BYTES)
            return too_large();
    }
}

/* A named pipe that has no writer would make open wait for ever; this way it reads as empty. */
tp_status tpi_params_read_file(const char *path, tpi_text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
    tp_status status = read_all(descriptor, contents);
    struct stat about;
    if (status == TP_OK && !contents->length && fstat(descriptor, &about) == 0 &&
        S_ISFIFO(about.st_mode))
        status = TPI_FAIL(TP_IO_ERROR, "it is a pipe to which nothing was written");
    close(descriptor);
    return status;
}

static bool starts_with(const tpi_text *text, const char *bytes, size_t count) {
    return text->length >= count && memcmp(text->data, bytes, count) == 0;
}

static void put_utf8(tpi_text *text, uint32_t character) {
    static const unsigned char first[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];
    for (size_t i = more; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(first[more] | character);
    tpi_put_bytes(text, bytes, more + 1);
}

static uint32_t unit_at(const tpi_text *text, size_t at, size_t high) {
    const unsigned char *bytes = (const unsigned char *)text->data + at;
    return (uint32_t)bytes[high] << 8 | bytes[1 - high];
}

/* `high` is the place of the high byte in each pair. False if `text` is not UTF-16. */
static bool from_utf16(const tpi_text *text, size_t high, tpi_text *utf8) {
    for (size_t at = 0; at + 1 < text->length; at += 2) {
        uint32_t character = unit_at(text, at, high);
        if (character >> 11 == 0xd800 >> 11) {
            at += 2;
            uint32_t low = at + 1 < text->length ? unit_at(text, at, high) : 0;
            if (character >= 0xdc00 || low >> 10 != 0xdc00 >> 10)
                return false;
            character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
        }
        put_utf8(utf8, character);
    }
    return text->length % 2 == 0;
}

/* Without a byte-order mark, UTF-16 shows as ASCII with a NUL in every other place. */
static bool is_utf16(const tpi_text *text, size_t high) {
    if (text->length >= 2 && unit_at(text, 0, high) == 0xfeff)
        return true;
    size_t units = TPI_MIN(text->length / 2, (size_t)256), ascii = 0;
    for (size_t i = 0; i < units; i++)
        ascii += unit_at(text, 2 * i, high) - 1 < 0x7f;
    return units >= 2 && 2 * ascii > units;
}

static bool to_utf8(tpi_load *load, tpi_place start, tpi_text *text) {
    if (starts_with(text, "\xff\xfe\0\0", 4) || starts_with(text, "\0\0\xfe\xff", 4)) {
        TPI_SYNTAX_ERROR(load, start, "the file is in UTF-32; save it as UTF-8");
        return false;
    }
    size_t high = is_utf16(text, 1);
    if (!high && !is_utf16(text, 0))
        return true;
    tpi_text utf8 = {0};
    bool valid = from_utf16(text, high, &utf8);
    tpi_text_release(text);
    *text = utf8;
    if (valid)
        tpi_warn_at(load->table, start, "the file is in UTF-16, which AMReX cannot read");
    else
        TPI_SYNTAX_ERROR(load, start, "the file is in UTF-16, but damaged; save it as UTF-8");
    return valid;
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

static bool has_nul(tpi_load *load, tpi_place place, const tpi_text *text) {
    const char *all = tpi_text_string(text);
    if (strlen(all) == text->length)
        return false;
    for (; (all = strchr(all, '\n')); all++)
        place.line++;
    TPI_SYNTAX_ERROR(load, place, "a NUL byte: this is not a text file, or it is damaged");
    return true;
}

bool tpi_decode(tpi_load *load, const tpi_source *source, tpi_text *text) {
    tpi_place start = {source, 1, 0};
    if (starts_with(text, BYTE_ORDER_MARK, 3))
        tpi_warn_at(load->table, start, "the byte-order mark is ignored; AMReX reads it as text");
    else if (!to_utf8(load, start, text))
        return false;
    if (starts_with(text, BYTE_ORDER_MARK, 3)) {
        memmove(text->data, text->data + 3, text->length - 3);
        tpi_text_cut(text, text->length - 3);
    }
    if (has_nul(load, start, text))
        return false;
    if (source->numbered)
        convert_carriage_returns(load, start, text);
    if (!text->length || text->data[text->length - 1] != '\n')
        tpi_put(text, "\n");
    if (text->failed)
        tpi_load_no_memory(load, start);
    return !text->failed;
}
