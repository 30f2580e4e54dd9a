/* Labels that the program sets. */
#ifndef TPI_RUN_LABELS_H
#define TPI_RUN_LABELS_H

#include "core/timer/timer.h"

/* Safe in a signal handler. */
bool tpi_labels_capture(tpi_capture *capture);

#endif
