/* AMReX's ParmParse, through its public functions: the layout of its table changes with the
 * version. tinyprof/amrex_run.h describes the calls. */
#ifndef TPI_PRELOAD_AMREX_PARMPARSE_H
#define TPI_PRELOAD_AMREX_PARMPARSE_H

#include "addons/preload/amrex_library.h"
#include "tinyprof/amrex_run.h"

void tpi_parmparse_each(const tpi_amrex *amrex, tp_private_amrex_visitor visit);
void tpi_parmparse_use(const tpi_amrex *amrex, const char *key);
void tpi_parmparse_set(const tpi_amrex *amrex, const char *key, const char *const *values,
                       size_t count);

#endif
