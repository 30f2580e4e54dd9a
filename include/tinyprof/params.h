/* Parameters, read as AMReX's ParmParse reads them. */
#ifndef TINYPROF_PARAMS_H
#define TINYPROF_PARAMS_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tp_params tp_params;

#ifdef __cplusplus
}
#endif
#endif
