/* What the files of `tinyprof run` share. */
#ifndef TPI_CLI_RUN_H
#define TPI_CLI_RUN_H

#include "command/cli/cli.h"

/* Checks the key=value words, and appends them to TINYPROF_PARAMS. Gives TPI_CLI_CONTINUE, or the
 * exit status once it has printed the error. */
int tpi_cli_run_settings(const tpi_cli_command *command, char *const *words, size_t count);

#endif
