/* A module's tp_initialize and tp_finalize, which join a run that is already going. */
#ifndef TPI_PLUGIN_JOIN_H
#define TPI_PLUGIN_JOIN_H

#define TP_PLUGIN
#include "tinyprof/run.h"

/* The calls that really start and end a run: the host's, or else the plugin's own. */
extern tp_status (*tpi_host_initialize)(int argc, char **argv);
extern tp_status (*tpi_host_finalize)(void);
/* That core's tp_private_on. */
extern const int *tpi_host_on;

#endif
