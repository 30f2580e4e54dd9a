/* The settings of the present run, and putting them into force. */
#ifndef TPI_SETTINGS_ACTIVE_H
#define TPI_SETTINGS_ACTIVE_H

#include "core/settings/settings.h"

extern TPI_HIDDEN const tpi_settings *const tpi_active;

/* Reads the global set, and configures the arenas. `loaded` is how loading the set went, with the
 * cause in tp_last_error. Gives the first failure, and sets tp_last_error to it. */
tp_status tpi_settings_activate(tp_status loaded);
/* Its errors and warnings are held until one of these. The first prints them, and from then on each
 * warning at once. The second gives the errors, each with its terminator, to tell and release. */
void tpi_settings_speak(void);
tpi_text tpi_settings_take_errors(void);

/* For a plain run: reads `params` and warns of its mistakes, but configures nothing. */
void tpi_settings_activate_plain(tp_params *params);

/* Takes over what the program has changed since. Safe in a signal handler. */
void tpi_settings_refresh(void);
/* Otherwise `sample_hz` gives a warning. */
void tpi_settings_have_sampler(void);

/* Where no timeline can be recorded, it warns, and `trace_file` becomes empty. */
void tpi_settings_start_timeline(void);

#endif
