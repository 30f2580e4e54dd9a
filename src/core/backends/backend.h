/* Back ends: other profilers that are sent every timer. */
#ifndef TPI_BACKENDS_BACKEND_H
#define TPI_BACKENDS_BACKEND_H

#include "tinyprof/hooks.h"

#include <stdbool.h>

/* Each finds its library and fills in the hooks. False leaves the reason in tp_last_error. */
bool tpi_caliper_connect(tp_hooks *hooks);
bool tpi_nvtx_connect(tp_hooks *hooks);

#endif
