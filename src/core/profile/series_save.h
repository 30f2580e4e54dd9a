/* The columns of a series, in a saved profile. Safe in a signal handler. */
#ifndef TPI_PROFILE_SERIES_SAVE_H
#define TPI_PROFILE_SERIES_SAVE_H

#include "base/text.h"
#include "core/profile/profile.h"

/* Adds members to the file's object. `numbers` has each timer's place in the file. */
void tpi_series_save(const tpi_profile *profile, const size_t *numbers, bool with_ranks,
                     tpi_text *out);

#endif
