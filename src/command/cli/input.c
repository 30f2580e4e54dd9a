#include "command/cli/input.h"

#include "base/error.h"
#include "command/amrex_log/log.h"
#include "command/load/load.h"
#include "core/profile/schema.h"

#include <errno.h>
#include <string.h>

enum { HEAD_BYTES = 64 << 10 };

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t\r\n");
}

/* A log may start with a brace, or even with a line of JSON, but then other text follows it. */
static bool is_json(const char *head) {
    const char *at = skip_blanks(head), *second = *at ? skip_blanks(at + 1) : at;
    if (!(*at == '{' && strchr("\"}", *second)) && !(*at == '[' && strchr("[{\"", *second)))
        return false;
    if (strstr(head, "\"" TPI_PROFILE_FORMAT "\""))
        return true;
    bool quoted = false;
    for (size_t depth = 0; *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && (*at == '{' || *at == '['))
            depth++;
        else if (!quoted && (*at == '}' || *at == ']') && --depth == 0)
            return !*skip_blanks(at + 1);
    }
    return true;
}

static tp_status read_stream(FILE *file, const char *name, tpi_profile *out) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char head[HEAD_BYTES + 1];
    size_t count = fread(head, 1, HEAD_BYTES, file), mark = strlen(byte_order_mark);
    if (ferror(file))
        return TPI_FAIL(TP_IO_ERROR, "%s: %s", name, strerror(errno));
    head[count] = '\0';
    mark = strncmp(head, byte_order_mark, mark) == 0 ? mark : 0;
    FILE *rest = count == HEAD_BYTES ? file : NULL;
    if (is_json(head + mark))
        return tpi_profile_load(rest, head + mark, count - mark, name, out);
    return tpi_log_read(rest, head, count, name, out);
}

const char *tpi_cli_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

tp_status tpi_cli_read_profile(const char *path, tpi_profile *out) {
    tpi_profile_init(out);
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, tpi_cli_input_name(path), out);
    FILE *file = fopen(path, "rb");
    if (!file)
        return TPI_FAIL(TP_IO_ERROR, "%s: %s", path, strerror(errno));
    tp_status status = read_stream(file, path, out);
    fclose(file);
    return status;
}
