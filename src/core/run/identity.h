/* What tells processes apart. It is read as a run starts, because a dying process cannot. */
#ifndef TPI_RUN_IDENTITY_H
#define TPI_RUN_IDENTITY_H

#include "base/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_identity {
    char command[4096];
    char directory[PATH_MAX]; /* at the start, so that a later chdir moves no file */
    char host[256], job_id[128];
    int launcher_rank;    /* from mpirun's or srun's environment, for %r without the MPI library */
    bool is_forked_child; /* of a process that was in a run */
    int64_t start_time;
    uint64_t cpus, memory_limit;
} tpi_identity;

extern TPI_HIDDEN const tpi_identity *const tpi_who;

void tpi_identity_read(int argc, char **argv, bool is_forked_child);
/* Relative file names start there instead. */
void tpi_identity_set_directory(const char *directory);
/* See `launcher` in addon.h. */
void tpi_ask_launcher(int *rank, int *ranks);
/* The same on all ranks of one launch. Two launches differ as far as the launcher tells. */
uint64_t tpi_launch_hash(void);

#endif
