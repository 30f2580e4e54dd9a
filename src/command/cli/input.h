/* Opening what the user names as a profile. */
#ifndef TPI_CLI_INPUT_H
#define TPI_CLI_INPUT_H

#include "core/profile/profile.h"
#include "tinyprof/status.h"

/* Reads a saved profile or an AMReX log; "-" is standard input. `out` need not be initialised;
 * after a failure it is empty and tp_last_error has the file's name and the cause. */
tp_status tpi_cli_read_profile(const char *path, tpi_profile *out);

/* What messages call `path`. */
const char *tpi_cli_input_name(const char *path);

#endif
