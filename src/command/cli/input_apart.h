/* Reading files that a job is replacing and removing, again and again. */
#ifndef TPI_CLI_INPUT_APART_H
#define TPI_CLI_INPUT_APART_H

#include "base/text.h"
#include "core/profile/profile.h"

/* tpi_cli_read_ranks in a child process, which takes its failure, its warnings and its memory with
 * it. If it gives false, `complaint` gets what the child printed last. */
bool tpi_cli_read_apart(char *const *paths, size_t count, bool is_sample, tpi_profile *out,
                        tpi_text *complaint);

#endif
