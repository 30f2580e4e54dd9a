/* Which of several files belong in one report. */
#ifndef TPI_CLI_REPORT_CHOOSE_H
#define TPI_CLI_REPORT_CHOOSE_H

#include "core/profile/profile.h"

typedef struct tpi_rank_file {
    const char *path;
    tpi_meta meta;  /* of its strings, only `run_id` and `ended_by` outlive the profile */
    double written; /* seconds since 1970; 0 for a pipe, which cannot be read again */
    tpi_profile profile;
    bool loaded;
} tpi_rank_file;

/* Puts the files to merge first, in order of rank, and gives how many there are: at least one.
 * Says on stderr what is left out, missing or behind. */
size_t tpi_choose_rank_files(tpi_rank_file **files, size_t count);

#endif
