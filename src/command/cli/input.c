#include "command/cli/input.h"

#include "base/encoding.h"
#include "base/file.h"
#include "command/amrex_log/log.h"
#include "command/cli/cli.h"
#include "command/load/load.h"
#include "core/analysis/conclude.h"
#include "core/profile/schema.h"
#include "core/run/file_name.h"
#include "core/symbols/naming.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64 << 10, MOST_CONVERTED_MIB = 128 };

/* A pipe cannot be rewound, so what one reader has taken is kept for the next. */
typedef struct replay {
    const char *name;
    FILE *file;
    tpi_text kept;
    size_t at;
    bool keeps_more;
} replay;

/* The readers would take a failure for the end of the text. */
static size_t read_file(const replay *r, char *buffer, size_t room) {
    size_t count = fread(buffer, 1, room, r->file);
    if (ferror(r->file))
        TPI_CLI_FAIL("%s: %s", r->name, strerror(errno));
    return count;
}

static bool keep_block(replay *r) {
    char block[BLOCK_BYTES];
    size_t count = read_file(r, block, sizeof block);
    tpi_put_bytes(&r->kept, block, count);
    if (r->kept.failed)
        TPI_CLI_FAIL("%s: out of memory", r->name);
    return count;
}

static ssize_t read_replay(void *cookie, char *buffer, size_t room) {
    replay *r = cookie;
    if (r->at == r->kept.length && !(r->keeps_more && keep_block(r)))
        return (ssize_t)read_file(r, buffer, room);
    size_t count = TPI_MIN(room, r->kept.length - r->at);
    memcpy(buffer, r->kept.data + r->at, count);
    r->at += count;
    return (ssize_t)count;
}

/* A log is the last thing tried, so it is not kept, however long it is. */
static tp_status read_as(replay *r, bool profile, tpi_profile *out) {
    char buffer[BLOCK_BYTES];
    FILE *stream = fopencookie(r, "r", (cookie_io_functions_t){.read = read_replay});
    if (!stream)
        TPI_CLI_FAIL("%s: out of memory", r->name);
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    r->at = 0;
    r->keeps_more = profile;
    tp_status status = (profile ? tpi_profile_load : tpi_log_read)(stream, r->name, out);
    fclose(stream);
    return status;
}

/* `start` is the first part of a file that is neither a profile nor a log. */
_Noreturn static void explain(const tpi_text *start, const char *name, tp_status as_profile) {
    static const char *const compressions[][2] = {{"\x1f\x8b", "zcat"},
                                                  {"BZh", "bzcat"},
                                                  {"\xfd\x37zX", "xzcat"},
                                                  {"\x28\xb5\x2f\xfd", "zstdcat"}};
    if (!start->length)
        TPI_CLI_FAIL("%s: the file is empty", name);
    for (size_t i = 0; i < TPI_COUNT(compressions); i++)
        if (strncmp(start->data, compressions[i][0], strlen(compressions[i][0])) == 0)
            TPI_CLI_FAIL("%s: the file is compressed; pipe it through %s, and read -", name,
                         compressions[i][1]);
    if (strlen(start->data) < start->length)
        TPI_CLI_FAIL("%s:%zu: " TPI_NUL_MESSAGE, name, tpi_line_of_nul(start));
    if (as_profile != TP_NOT_FOUND)
        TPI_CLI_FAIL("%s", tp_last_error());
    if (strstr(start->data, "\"" TPI_PROFILE_FORMAT "\""))
        TPI_CLI_FAIL("%s:1: other text stands before the profile; the file must start with its {",
                     name);
    TPI_CLI_FAIL("%s: not a tinyprof profile, nor a log with a TinyProfiler report", name);
}

/* UTF-16 and UTF-32 are converted whole, in memory. */
static void honour_mark(replay *r) {
    const char *encoding = tpi_marked_encoding(&r->kept);
    while (encoding && strcmp(encoding, "UTF-8") != 0 && keep_block(r))
        if (r->kept.length > (size_t)MOST_CONVERTED_MIB << 20)
            TPI_CLI_FAIL("%s: the file is over %d MiB of %s; pipe it through iconv -f %s -t "
                         "UTF-8, and read -",
                         r->name, MOST_CONVERTED_MIB, encoding, encoding);
    if (tpi_to_utf8(&r->kept) != TP_OK)
        TPI_CLI_FAIL("%s:%zu: %s", r->name, tpi_line_of_nul(&r->kept), tp_last_error());
}

const char *tpi_cli_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool notes_are_hushed;

void tpi_cli_hush_notes(void) {
    notes_are_hushed = true;
}

/* A node's file is empty until its first rank has written. */
static bool is_node_file(const replay *r) {
    size_t length = strlen(TPI_SLOT_MARK);
    return (r->kept.length >= length || strstr(r->name, TPI_NODE_INFIX)) &&
           memcmp(tpi_text_string(&r->kept), TPI_SLOT_MARK, TPI_MIN(length, r->kept.length)) == 0;
}

/* Its slots are not read in order, so a pipe is copied first. */
static void read_node_file(replay *r, int64_t only, tpi_profile_visitor *visit, void *user) {
    bool is_pipe = lseek(fileno(r->file), 0, SEEK_CUR) < 0;
    int descriptor = is_pipe ? memfd_create("node", MFD_CLOEXEC) : fileno(r->file);
    for (bool more = is_pipe; more; more = keep_block(r)) {
        int error = tpi_write_all(descriptor, r->kept.data, r->kept.length);
        if (error)
            TPI_CLI_FAIL("%s: cannot keep a copy: %s", r->name, strerror(error));
        tpi_text_cut(&r->kept, 0);
    }
    TPI_CLI_CHECK(tpi_node_file_load(descriptor, r->name, only, visit, user));
    if (is_pipe)
        close(descriptor);
}

static void read_whole(replay *r, tpi_profile_visitor *visit, void *user) {
    honour_mark(r);
    tpi_profile profile;
    const char *start = tpi_text_string(&r->kept);
    tp_status as_profile =
        start[strspn(start, " \t\r\n")] == '{' ? read_as(r, true, &profile) : TP_NOT_FOUND;
    tp_status status = as_profile == TP_OK ? TP_OK : read_as(r, false, &profile);
    if (status == TP_NOT_FOUND)
        explain(&r->kept, r->name, as_profile);
    TPI_CLI_CHECK(status);
    if (*profile.meta.note && !notes_are_hushed)
        tpi_warn("%s: %s", r->name, profile.meta.note);
    visit(user, &profile, NULL);
}

void tpi_cli_read_each(const char *path, int64_t only, tpi_profile_visitor *visit, void *user) {
    replay r = {tpi_cli_input_name(path),
                .file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb")};
    if (!r.file)
        TPI_CLI_FAIL("%s: %s", r.name, strerror(errno));
    keep_block(&r);
    if (is_node_file(&r))
        read_node_file(&r, only, visit, user);
    else
        read_whole(&r, visit, user);
    if (r.file != stdin)
        fclose(r.file);
    tpi_text_release(&r.kept);
}

void tpi_cli_analyse(tpi_profile *profile) {
    tpi_name_functions(profile, TPI_NAMING_PATIENCE, TPI_NAMING_PATIENCE / 2);
    TPI_CLI_CHECK_MEMORY(tpi_conclude(profile));
}

size_t tpi_cli_drop_repeats(char **paths, size_t count) {
    tpi_pool pool = {0};
    tpi_index seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat info;
        size_t first = kept;
        if ((strcmp(paths[i], "-") ? stat(paths[i], &info) : fstat(STDIN_FILENO, &info)) == 0) {
            char device[24];
            const char *key = tpi_pool_string(
                &pool, tpi_format(device, sizeof device, "%llx", (unsigned long long)info.st_dev));
            first = key ? tpi_index_add(&seen, info.st_ino, key, kept) : TPI_NONE;
            TPI_CLI_CHECK_MEMORY(first != TPI_NONE);
        }
        if (first == kept)
            paths[kept++] = paths[i];
        else
            tpi_warn("%s is a duplicate, and is left out: it is the same file as %s",
                     tpi_cli_input_name(paths[i]), tpi_cli_input_name(paths[first]));
    }
    tpi_index_release(&seen);
    tpi_pool_release(&pool);
    return kept;
}
