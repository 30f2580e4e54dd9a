#include "command/cli/input.h"

#include "base/encoding.h"
#include "base/error.h"
#include "command/amrex_log/log.h"
#include "command/load/load.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, MOST_CONVERTED_MIB = 128 };

/* A pipe cannot be rewound, so what one reader has taken is kept for the next. */
typedef struct replay {
    FILE *file;
    tpi_text kept;
    size_t at;
    bool keeps_more;
} replay;

static bool keep_block(replay *r) {
    char block[BLOCK_BYTES];
    size_t count = fread(block, 1, sizeof block, r->file);
    tpi_put_bytes(&r->kept, block, count);
    return count && !r->kept.failed;
}

static ssize_t read_replay(void *cookie, char *buffer, size_t room) {
    replay *r = cookie;
    if (r->at == r->kept.length && !(r->keeps_more && keep_block(r)))
        return (ssize_t)fread(buffer, 1, room, r->file);
    size_t count = TPI_MIN(room, r->kept.length - r->at);
    memcpy(buffer, r->kept.data + r->at, count);
    r->at += count;
    return (ssize_t)count;
}

/* A log is the last thing tried, so it is not kept, however long it is. */
static tp_status read_as(replay *r, bool profile, const char *name, tpi_profile *out) {
    char buffer[BLOCK_BYTES];
    FILE *stream = fopencookie(r, "r", (cookie_io_functions_t){.read = read_replay});
    if (!stream)
        return TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", name);
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    r->at = 0;
    r->keeps_more = profile;
    tp_status status = (profile ? tpi_profile_load : tpi_log_read)(stream, name, out);
    fclose(stream);
    return status;
}

/* `start` is the first part of a file that is neither a profile nor a log. */
static tp_status explain(const tpi_text *start, const char *name, tp_status as_profile) {
    static const char *const compressions[][2] = {{"\x1f\x8b", "zcat"},
                                                  {"BZh", "bzcat"},
                                                  {"\xfd\x37zX", "xzcat"},
                                                  {"\x28\xb5\x2f\xfd", "zstdcat"}};
    if (!start->length)
        return TPI_FAIL(TP_NOT_FOUND, "%s: the file is empty", name);
    for (size_t i = 0; i < TPI_COUNT(compressions); i++)
        if (strncmp(start->data, compressions[i][0], strlen(compressions[i][0])) == 0)
            return TPI_FAIL(TP_NOT_FOUND,
                            "%s: the file is compressed; pipe it through %s, and read -", name,
                            compressions[i][1]);
    if (strlen(start->data) < start->length)
        return TPI_FAIL(TP_BAD_SYNTAX, "%s:%zu: " TPI_NUL_MESSAGE, name, tpi_line_of_nul(start));
    if (as_profile != TP_NOT_FOUND)
        return as_profile;
    return TPI_FAIL(TP_NOT_FOUND,
                    "%s: not a tinyprof profile, nor a log with a TinyProfiler report", name);
}

static tp_status read_text(replay *r, const char *name, tpi_profile *out) {
    keep_block(r);
    const char *encoding = tpi_marked_encoding(&r->kept);
    while (encoding && strcmp(encoding, "UTF-8") != 0 && keep_block(r))
        if (r->kept.length > (size_t)MOST_CONVERTED_MIB << 20)
            return TPI_FAIL(TP_OVER_LIMIT,
                            "%s: the file is over %d MiB of %s; pipe it through iconv -f %s -t "
                            "UTF-8, and read -",
                            name, MOST_CONVERTED_MIB, encoding, encoding);
    if (r->kept.failed)
        return TP_NO_MEMORY;
    tp_status status = tpi_to_utf8(&r->kept);
    if (status != TP_OK)
        return TPI_FAIL(status, "%s:%zu: %s", name, tpi_line_of_nul(&r->kept), tp_last_error());
    const char *start = tpi_text_string(&r->kept);
    tp_status as_profile =
        start[strspn(start, " \t\r\n")] == '{' ? read_as(r, true, name, out) : TP_NOT_FOUND;
    status = as_profile == TP_OK ? TP_OK : read_as(r, false, name, out);
    return status == TP_NOT_FOUND ? explain(&r->kept, name, as_profile) : status;
}

const char *tpi_cli_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

tp_status tpi_cli_read_profile(const char *path, tpi_profile *out) {
    tpi_profile_init(out);
    const char *name = tpi_cli_input_name(path);
    replay r = {.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb")};
    if (!r.file)
        return TPI_FAIL(TP_IO_ERROR, "%s: %s", name, strerror(errno));
    tp_status status = read_text(&r, name, out);
    /* The readers took either of these for the end of the text. */
    if (ferror(r.file) || r.kept.failed) {
        status = TPI_FAIL(TP_IO_ERROR, "%s: %s", name,
                          r.kept.failed ? "out of memory" : strerror(errno));
        tpi_profile_release(out);
    }
    if (r.file != stdin)
        fclose(r.file);
    tpi_text_release(&r.kept);
    return status;
}
