/* Settings that the program changes during a run. Those that a report reads take effect; any other
 * gets a warning at once. */
#ifndef TPI_SETTINGS_CHANGES_H
#define TPI_SETTINGS_CHANGES_H

#include "core/settings/settings.h"

/* For a run that starts with these settings. */
void tpi_changes_watch(const tpi_settings *settings);
/* The run is the program's own. Until then a tp_initialize may yet come and read every setting, so
 * warnings wait for the final report. */
void tpi_changes_are_late(void);
/* Copies the changes that take effect. Safe in a signal handler. */
void tpi_changes_apply(tpi_settings *settings);
/* The final report is being made, so from now on none does. */
void tpi_changes_end(void);

#endif
