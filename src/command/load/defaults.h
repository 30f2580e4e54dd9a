/* Values for the fields that a profile may lack. */
#ifndef TPI_LOAD_DEFAULTS_H
#define TPI_LOAD_DEFAULTS_H

#include "core/profile/profile.h"

/* Fills counts that are 0 but cannot be, and `untimed_seconds` and `flat` unless the file had
 * them. False if memory ran out. */
bool tpi_profile_fill_defaults(tpi_profile *profile, bool has_flat);

#endif
