/* The communicators' part of a snapshot. It calls no MPI. */
#ifndef TPI_MPI_CAPTURE_H
#define TPI_MPI_CAPTURE_H

#include "core/profile/profile.h"

/* Oldest first. With `urgent` it is safe in a signal handler. A failure marks the profile's pool.
 */
void tpi_comms_capture(tpi_profile *profile, bool urgent);

#endif
