/* Telling the user, at finalize, of parameters that had no effect. */
#ifndef TPI_SETTINGS_UNUSED_H
#define TPI_SETTINGS_UNUSED_H

#include "core/settings/settings.h"

/* Other ranks may have arenas that this one lacks, so only a process that is `alone` can tell that
 * an arena's key had no effect. */
tp_status tpi_check_unused(const tpi_settings *settings, bool alone);

#endif
