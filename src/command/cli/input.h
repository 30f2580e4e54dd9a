/* Opening what the user names as a profile. A failure ends the process. */
#ifndef TPI_CLI_INPUT_H
#define TPI_CLI_INPUT_H

#include "core/profile/profile.h"

/* Reads a saved profile or an AMReX log; "-" is standard input. */
tpi_profile tpi_cli_read_profile(const char *path);

/* Merges the newest run among the files, and names on stderr the ranks that are missing, repeated
 * or stale. */
tpi_profile tpi_cli_read_ranks(char *const *paths, size_t count);

/* What messages call `path`. */
const char *tpi_cli_input_name(const char *path);

#endif
