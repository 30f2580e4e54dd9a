/* Keeps up with a job's files. Times are seconds on a steady clock. */
#ifndef TPI_CLI_WATCH_FOLLOW_H
#define TPI_CLI_WATCH_FOLLOW_H

#include "base/text.h"
#include "command/watch/files.h"
#include "command/watch/pulse.h"

/* Set the first two, and leave the rest zero. */
typedef struct tpi_follower {
    const char *name;
    size_t most_ranks;

    tpi_profile profile; /* of no ranks, before the first reading */
    tpi_pulse pulse;
    tpi_text figures;
    tpi_text complaint; /* of the first file that cannot be read, as a line; or empty */
    bool has_moved;     /* a file was saved after the first look */

    tpi_job_files files;
    uint64_t glance, names_read, version_read;
    double looked, changed, written_read;
} tpi_follower;

/* Reads the files if they have changed, and gives whether it did. Unless `thorough`, it mostly
 * looks at only two of them. One that cannot be read is left out. */
bool tpi_follow(tpi_follower *follower, double now, bool thorough);

#endif
