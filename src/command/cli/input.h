/* Opening what the user names as a profile. A failure ends the process. */
#ifndef TPI_CLI_INPUT_H
#define TPI_CLI_INPUT_H

#include "command/load/node_file.h"

/* Visits a saved profile, an AMReX log, or what tpi_node_file_load finds in a node's file. "-" is
 * standard input. */
void tpi_cli_read_each(const char *path, int64_t only, tpi_profile_visitor *visit, void *user);

/* One run, from one such file. A name that no file has may be a pattern for the files of a job. */
tpi_profile tpi_cli_read_profile(const char *path);

/* The caller shows meta.note itself. Until then, reading a run that has one warns of it. */
void tpi_cli_hush_notes(void);

/* Merges the newest run among the files, and names on stderr the ranks that are missing, repeated
 * or stale. */
tpi_profile tpi_cli_read_ranks(char *const *paths, size_t count);

/* From now on, a rank that has no file among those is not taken for dead. */
void tpi_cli_read_only_sample(void);

/* Names the functions that a dying run left as addresses, and derives the findings. The readers of
 * several files do so themselves. */
void tpi_cli_analyse(tpi_profile *profile);

typedef struct tpi_cli_jobs {
    tpi_profile *profiles;
    const char **names; /* each one's first file */
    size_t count;
} tpi_cli_jobs;

/* Every run among the files, each merged as above, in the order given. It may change `paths`. */
tpi_cli_jobs tpi_cli_read_jobs(char **paths, size_t count);

/* The jobs among the files, in the order in which they started, as one run. */
tpi_profile tpi_cli_read_sum(char **paths, size_t count);

/* Takes out, with a warning, each path to a file that an earlier one names. Gives how many stay. */
size_t tpi_cli_drop_repeats(char **paths, size_t count);

/* What messages call `path`. */
const char *tpi_cli_input_name(const char *path);

#endif
