/* A file that the ranks of one node share, with no lock (docs/profile-format.md). Each rank appends
 * slots of its own, and then overwrites them in turn, never the newest. So a rank that dies or
 * stops in the middle of a write spoils only the copy that it was writing.
 * All of it is safe in a signal handler, and leaves errno alone. */
#ifndef TPI_PROFILE_SLOTS_H
#define TPI_PROFILE_SLOTS_H

#include "base/text.h"

#include <stdint.h>

/* What such a file starts with. */
#define TPI_SLOT_MARK "{\"tinyprof_slot\":"

typedef struct tpi_slot {
    uint64_t rank, room, bytes;
    uint64_t stamp; /* microseconds since 1970; a rank's later slot has a larger one */
    uint64_t sum;
    uint64_t offset; /* of its head */
} tpi_slot;

/* Finds the first slot at or after `*offset` that has both its ends, and moves past it. */
bool tpi_slot_next(int descriptor, uint64_t *offset, tpi_slot *slot);
/* Replaces `out`. False if the slot is half written, or memory ran out, which marks `out`. */
bool tpi_slot_read(int descriptor, const tpi_slot *slot, tpi_text *out);

uint64_t tpi_slot_stamp_now(void);
/* Gives 0 or an errno value. Only one process at a time may save as `rank`. */
int tpi_slot_save(const char *path, int rank, uint64_t stamp, const tpi_text *contents);
/* That of the rank's newest slot, or 0. */
uint64_t tpi_slot_stamp_of(const char *path, int rank);

#endif
