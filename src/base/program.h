/* Whether a preloaded library can enter a program. Safe in a signal handler and after vfork. */
#ifndef TPI_BASE_PROGRAM_H
#define TPI_BASE_PROGRAM_H

#include "base/text.h"

typedef enum tpi_sight {
    TPI_SIGHT_NO_PROGRAM, /* exec will fail */
    TPI_SIGHT_CLEAR,
    TPI_SIGHT_BLOCKED,
    TPI_SIGHT_FOREIGN /* and its loader would complain of the library, or stop */
} tpi_sight;

/* With `searches`, finds `name` as execvp does. Unless the sight is clear, `line` says why. */
tpi_sight tpi_program_sight(const char *name, bool searches, tpi_text *line);

#endif
