/* Merging the snapshots of different ranks. Safe in a signal handler. */
#ifndef TPI_PROFILE_MERGE_H
#define TPI_PROFILE_MERGE_H

#include "core/profile/profile.h"

/* A merged `open` names this many threads in each timer, and counts the rest in `others`. */
enum { TPI_OPEN_PER_TIMER = 16 };

/* Adds the ranks of `other`, which may then be released. Associative, apart from the rounding of
 * means. No row is dropped; new ones go last. If memory runs out it gives false, and `into` is
 * partly merged: safe to read, but its figures are wrong. */
bool tpi_profile_merge(tpi_profile *into, const tpi_profile *other);

#endif
