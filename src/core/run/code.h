/* Turns addresses into places in files, which are the same in every process. */
#ifndef TPI_RUN_CODE_H
#define TPI_RUN_CODE_H

#include "core/timer/timer.h"

/* The name of an unnamed tpi_function, for a stack from the innermost address out. It is in the
 * profile's pool, as are the modules that it adds; "" if that ran out. Safe in a signal handler. */
const char *tpi_name_code(tpi_capture *capture, const void *const *addresses, size_t count);

#endif
