/* Reading a saved profile (docs/profile-format.md). For the command: it uses jansson. */
#ifndef TPI_LOAD_LOAD_H
#define TPI_LOAD_LOAD_H

#include "core/profile/profile.h"
#include "tinyprof/status.h"

#include <stdio.h>

/* `name` is for messages. `out` need not be initialised; after a failure it is empty and
 * tp_last_error has the name and the cause.
 * Fields that the file lacks get the best value that its other fields give. */
tp_status tpi_profile_load(FILE *file, const char *name, tpi_profile *out);

#endif
