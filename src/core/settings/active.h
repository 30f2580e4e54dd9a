/* The settings of the present run, and putting them into force. Of a job's ranks, only the one
 * that `speaks` tells of mistakes that all of them have. */
#ifndef TPI_SETTINGS_ACTIVE_H
#define TPI_SETTINGS_ACTIVE_H

#include "core/settings/settings.h"

extern TPI_HIDDEN const tpi_settings *const tpi_active;

/* Reads the global set, and configures the arenas. `loaded` is how loading the set went, with the
 * cause in tp_last_error. Gives the first failure, and sets tp_last_error to it. */
tp_status tpi_settings_activate(tp_status loaded, bool speaks);

/* For a plain run: reads `params` and warns of its mistakes, but configures nothing. */
void tpi_settings_activate_plain(tp_params *params);

/* Takes over what the program has changed since. Safe in a signal handler. */
void tpi_settings_refresh(void);

/* Where no timeline can be recorded, it warns, and `trace_file` becomes empty. */
void tpi_settings_start_timeline(void);

#endif
