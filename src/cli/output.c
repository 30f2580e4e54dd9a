/* The command's errors and output. */
#include "base/error.h"
#include "base/file.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TPI_PRINTF(1, 0) static void complain(const char *format, va_list arguments) {
    char message[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(message, sizeof message);
    tpi_vprintf(&text, format, arguments);
    tpi_warn("%s", message);
}

int tpi_cli_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    return TPI_EXIT_FAILURE;
}

int tpi_cli_usage_error(const tpi_cli_command *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    const char *gap = *command->name ? " " : "";
    fprintf(stderr, "Usage: tinyprof%s%s %s\nTry 'tinyprof%s%s --help'.\n", gap, command->name,
            command->usage, gap, command->name);
    return TPI_EXIT_USAGE;
}

int tpi_cli_unknown(const tpi_cli_command *command, const char *kind, const char *typed,
                    const char *suggestion) {
    if (!suggestion)
        return tpi_cli_usage_error(command, "unknown %s '%s'", kind, typed);
    return tpi_cli_usage_error(command, "unknown %s '%s'; did you mean '%s'?", kind, typed,
                               suggestion);
}

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

/* Unlike the library, the command may wait for a pipe's reader, however slow. */
static int write_file(const char *path, const tpi_text *text) {
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISFIFO(info.st_mode))
        return tpi_file_replace(path, text->data, text->length);
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = tpi_write_all(descriptor, text->data, text->length);
    close(descriptor);
    return error;
}

int tpi_cli_write(const char *path, const tpi_text *text) {
    if (text->failed)
        return tpi_cli_fail("out of memory");
    bool standard = is_standard_output(path);
    int error =
        standard ? tpi_write_all(STDOUT_FILENO, text->data, text->length) : write_file(path, text);
    if (!error || error == EPIPE)
        return TPI_EXIT_OK;
    return tpi_cli_fail("cannot write %s: %s", standard ? "standard output" : path,
                        strerror(error));
}

bool tpi_cli_colour(const char *path) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return is_standard_output(path) && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
