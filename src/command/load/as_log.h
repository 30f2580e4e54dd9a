/* A profile that is to stand beside a log. */
#ifndef TPI_LOAD_AS_LOG_H
#define TPI_LOAD_AS_LOG_H

#include "core/profile/profile.h"

/* Keeps what a log of the same run would have: timers by name, each with the MPI calls that it
 * made, and arenas by name. False if memory ran out. */
bool tpi_profile_as_log(tpi_profile *profile);

#endif
