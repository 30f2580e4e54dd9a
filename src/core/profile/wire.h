/* A snapshot as bytes, to send to another rank of the same build. Never save them. */
#ifndef TPI_PROFILE_WIRE_H
#define TPI_PROFILE_WIRE_H

#include "base/text.h"
#include "core/profile/profile.h"

/* Appends the bytes. False if memory ran out. */
bool tpi_profile_pack(const tpi_profile *profile, tpi_text *out);

/* Initializes `profile`. False, and an empty profile, if memory ran out or the bytes are not what
 * tpi_profile_pack wrote. */
bool tpi_profile_unpack(tpi_profile *profile, const char *bytes, size_t count);

/* Merges packed ranks into `into`, which may cover no rank yet (meta.ranks is 0). After a failure
 * it covers the ranks that meta.ranks says, which may be none: its figures are never wrong. */
bool tpi_profile_absorb(tpi_profile *into, const char *bytes, size_t count);

/* Packed stances may follow one another. `into` must have none but from this call. It gets those
 * before the first fault, and their strings stay in `bytes`. */
void tpi_stance_pack(const tpi_stance *stance, tpi_text *out);
void tpi_stances_unpack(tpi_profile *into, const char *bytes, size_t count);

#endif
