/* The file in which a command's other processes leave word for the top one. The first that has
 * something to say makes it, and the top one removes it. Safe in a signal handler and after vfork.
 */
#ifndef TPI_PRELOAD_SCRATCH_H
#define TPI_PRELOAD_SCRATCH_H

#include "base/family.h"

typedef struct tpi_scratch_notes {
    uint64_t has_reporter;
    uint64_t processes; /* that have ended */
    double cpu_seconds; /* the most so far */
    size_t bytes;       /* of that process's packed profile, which follows the notes */
    char unseen[512];   /* the first line about a program that could not be seen */
} tpi_scratch_notes;

typedef struct tpi_scratch {
    const tpi_family *family;
    int descriptor;
    bool is_new;
    tpi_scratch_notes notes;
} tpi_scratch;

/* Locks it and reads its notes. False, and the notes are zeros, if there is none; with `makes`,
 * only if nobody would read it. */
bool tpi_scratch_open(tpi_scratch *scratch, const tpi_family *family, bool makes);
/* Saves the notes, and `packed` unless it is NULL. */
void tpi_scratch_write(tpi_scratch *scratch, const tpi_text *packed);
void tpi_scratch_read_packed(const tpi_scratch *scratch, tpi_text *packed);
void tpi_scratch_close(const tpi_scratch *scratch);
void tpi_scratch_remove(const tpi_family *family);

#endif
