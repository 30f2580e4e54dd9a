/* Whether an AMReX is served or left to its own profiler, and the start of its run. The choice is
 * made once, in amrex::Initialize. Until then every call goes to AMReX's own. */
#ifndef TPI_PRELOAD_AMREX_SERVE_H
#define TPI_PRELOAD_AMREX_SERVE_H

#include "addons/preload/amrex_library.h"

#include <stddef.h>

/* Gives whether it is served. If not, a line has said why. */
bool tpi_amrex_decide(tpi_amrex *amrex);
/* For one whose amrex::Initialize has not come to its profiler by way of ours. */
void tpi_amrex_pass_over(tpi_amrex *amrex);
/* Starts its run, unless that is going. */
void tpi_amrex_start(const tpi_amrex *amrex);

/* For a print function: `stream` is a std::ostream of the AMReX whose run started last. */
void tpi_amrex_write(void *stream, const char *text, size_t bytes);
/* The one line of a job about an AMReX that is not served. `which` follows the word "AMReX". */
void tpi_amrex_explain(const char *which, const char *why, bool has_own_profiler);

#endif
