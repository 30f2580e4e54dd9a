/* The command's errors and output. */
#include "base/file.h"
#include "command/cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void tpi_cli_usage(const tpi_cli_command *command) {
    const char *gap = *command->name ? " " : "";
    char text[TPI_MESSAGE_BYTES];
    tpi_format(text, sizeof text, "Usage: tinyprof%s%s %s\nTry 'tinyprof%s%s --help'.\n", gap,
               command->name, command->usage, gap, command->name);
    tpi_error_write(text, strlen(text));
    exit(TPI_EXIT_USAGE);
}

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

int tpi_cli_format_of(const char *path, const char *const *formats) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (int i = 0; dot && formats[i]; i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return i;
    return 0;
}

void tpi_cli_spare_inputs(const tpi_cli_command *command, const char *path, tpi_cli_words inputs) {
    struct stat output, input;
    if (is_standard_output(path) || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return;
    for (size_t i = 0; i < inputs.count; i++) {
        const char *name = inputs.items[i];
        int error = strcmp(name, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(name, &input);
        if (!error && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            TPI_CLI_USAGE_ERROR(command, "%s is an input, and would be lost", path);
    }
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
    TPI_CLI_CHECK_MEMORY(!text->failed);
    bool standard = is_standard_output(path);
    int error =
        standard ? tpi_write_all(STDOUT_FILENO, text->data, text->length) : write_file(path, text);
    if (!error || error == EPIPE)
        return TPI_EXIT_OK;
    tpi_warn("cannot write %s: %s", standard ? "standard output" : path, strerror(error));
    return TPI_EXIT_FAILURE;
}

bool tpi_cli_is_terminal(const char *path) {
    return is_standard_output(path) && isatty(STDOUT_FILENO);
}

bool tpi_cli_colour(const char *path) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return tpi_cli_is_terminal(path) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
