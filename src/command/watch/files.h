/* Finding a job's files, with few requests to the file system. */
#ifndef TPI_WATCH_FILES_H
#define TPI_WATCH_FILES_H

#include "base/memory.h"

#include <stdint.h>

/* The value of tiny_profiler.profile_file that a word stands for: "run.json" for "run.*.json". With
 * `is_of_rank`, also for "run.3.json" and for a node's file. NULL if memory ran out. */
const char *tpi_job_name(tpi_pool *pool, const char *word, bool is_of_rank);

typedef struct tpi_job_files {
    tpi_pool pool; /* marked if memory ran out */
    char **paths;  /* the job's own first, and then by rank */
    size_t count;
    bool is_sample;
    bool job_is_newest; /* the file of the whole job is there, and no other is later */
    double written;     /* the newest, in seconds since 1970 */
    uint64_t version;   /* differs whenever one of the files does */
    const char *pilot;  /* the newest of a rank or node, or NULL */
    int pilot_rank;     /* in a node's, the one that saved last; else -1 */
    uint64_t glance;    /* what tpi_glance_at gave */
} tpi_job_files;

/* Lists the folder, and takes the files of about `most` ranks; 0 is all. Half of a sample are the
 * first ranks, which makes whole hosts, and the rest are evenly spaced. A sample of nodes has none
 * that saved more than `horizon` seconds before the latest. Release its pool. */
tpi_job_files tpi_find_job_files(const char *name, size_t most, double horizon);

/* A number that changes when the job's file does, or the pilot saves again. Every rank saves as
 * often as that one, so the others need no look until then. */
uint64_t tpi_glance_at(const char *name, const tpi_job_files *files);

#endif
