/* Keeps the global parameters in step with AMReX's ParmParse. AMReX's table decides, except for
 * what TINYPROF_PARAMS says, which AMReX does not read. */
#ifndef TPI_AMREX_PARAMETERS_H
#define TPI_AMREX_PARAMETERS_H

#include "tinyprof/amrex_run.h"

/* Reads the sources again, only so that a message can name a value's file and line. */
void tpi_amrex_load_parameters(const tp_private_amrex_host *host);
/* Gives AMReX the overrides of TINYPROF_PARAMS, and warns of those that it cannot take. */
void tpi_amrex_pass_overrides(const tp_private_amrex_host *host);
void tpi_amrex_copy_parameters(const tp_private_amrex_host *host);
/* Tells AMReX of the keys that were read through tinyprof. */
void tpi_amrex_mark_used(const tp_private_amrex_host *host);
/* The last of all these. Listing the unused keys is left to AMReX. Gives how many overrides nothing
 * has taken. */
size_t tpi_amrex_settle_parameters(const tp_private_amrex_host *host);

#endif
