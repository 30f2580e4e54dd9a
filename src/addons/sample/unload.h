/* Samples in a library that dlclose takes away. A count notes its module before, and is marked as
 * gone after, so that other code at the same address gets a count of its own. */
#ifndef TPI_SAMPLE_UNLOAD_H
#define TPI_SAMPLE_UNLOAD_H

#include "addons/sample/counts.h"
#include "core/run/addon.h"

void tpi_unload_begin(const tpi_core *core);
void tpi_unload_end(void);

/* What name_code gave for a count that is gone; it adds the module too. NULL if it is not known.
 * Safe in a signal handler. */
const char *tpi_unloaded_name(tpi_capture *capture, const tpi_count *count);

#endif
