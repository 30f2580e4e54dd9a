/* The samples' part of a snapshot: a row for each address, in the run and in its timer. */
#ifndef TPI_SAMPLE_CAPTURE_H
#define TPI_SAMPLE_CAPTURE_H

#include "core/run/addon.h"

/* Safe in a signal handler. False if memory ran out. */
bool tpi_samples_capture(const tpi_core *core, tpi_capture *capture);

#endif
