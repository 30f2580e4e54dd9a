/* Hiding our signal handlers. Where one stands in for the default, the program reads the default,
 * and putting the default back puts the handler back. */
#ifndef TPI_PRELOAD_DISPOSITIONS_H
#define TPI_PRELOAD_DISPOSITIONS_H

#include "core/run/addon.h"

void tpi_dispositions_hide(const tpi_core *of_core);

#endif
