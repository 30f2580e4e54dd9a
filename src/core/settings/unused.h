/* Telling the user, at finalize, of parameters that had no effect. */
#ifndef TPI_SETTINGS_UNUSED_H
#define TPI_SETTINGS_UNUSED_H

#include "core/settings/settings.h"

/* Warns, once in a process, of a setting among the process's arguments that was never loaded: the
 * program did not pass them to tp_initialize, or it stands after --. */
void tpi_warn_of_unread_words(void);

/* Prints what tpi_params_describe_unused gives, and gives its count. */
size_t tpi_warn_of_unused_keys(tp_params *params, bool all);

/* For a key that only other ranks have. It counts in the next tpi_check_unused. */
void tpi_warn_of_unused_elsewhere(const char *ranks, const char *line);

/* With the profiler off, only a user who has set `unused` gets the check. */
bool tpi_checks_unused(const tpi_settings *settings);

/* Other ranks may have arenas that this one lacks. So only a process that is `alone`, or that
 * `has_heard` from them all (voices.h), can tell that an arena's key had no effect. */
tp_status tpi_check_unused(const tpi_settings *settings, bool alone, bool has_heard);

#endif
