/* A snapshot as JSON (docs/profile-format.md). Safe in a signal handler. */
#ifndef TPI_PROFILE_SAVE_H
#define TPI_PROFILE_SAVE_H

#include "base/text.h"
#include "core/profile/profile.h"

/* Appends the whole file. Every figure reads back exactly. False if memory ran out. */
bool tpi_profile_save(const tpi_profile *profile, tpi_text *out);

/* Appends one object, as it is in "communicators", with no final newline. */
void tpi_communicator_save(const tpi_communicator *communicator, tpi_text *out);

#endif
