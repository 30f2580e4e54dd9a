/* libtinyprof-mpi: one report for a job, and a record of every communicator.
 *
 * Linking the library is enough for both. It makes these calls collective over the ranks that link
 * it: tp_initialize, tp_flush, tp_finalize They give every rank the same status. They call MPI, so
 * use a thread that may. No other call of <tinyprof.h> is collective; tp_flush_local is the flush
 * that is not. */
#ifndef TINYPROF_MPI_H
#define TINYPROF_MPI_H

#include "status.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Collective over `comm`. Its ranks become the job, in place of MPI_COMM_WORLD's. Call it after
 * MPI_Init, and if possible before tp_initialize. `comm` may be freed afterwards. */
TP_API tp_status tp_mpi_set_communicator(MPI_Comm comm);

/* The rest is never collective, calls no MPI, and is safe at any time on any thread. */

#define TP_MPI_ID_BYTES 64

/* Fields are only ever appended. One that the library does not know is filled with zeros. */
typedef struct tp_mpi_record {
    char id[TP_MPI_ID_BYTES];     /* the same on all of its ranks, and never used again */
    char parent[TP_MPI_ID_BYTES]; /* an id, or "" */
    char name[128];               /* from MPI_Comm_set_name, or "" */
    const char *made_by;          /* such as "MPI_Comm_split"; lasts as long as the process */
    int size, rank;
    bool freed;
    long long folded; /* if not 0, this is the sum of that many older freed communicators */
} tp_mpi_record;

/* This process's live and freed communicators, oldest first. Fills at most `capacity` records, and
 * gives how many there are; 0 if memory ran out. */
static inline size_t tp_mpi_list(tp_mpi_record *records, size_t capacity);

/* The record of a live communicator, or TP_NOT_FOUND. */
static inline tp_status tp_mpi_find(MPI_Comm comm, tp_mpi_record *record);

/* All that is known of one communicator, as a JSON object, or TP_NOT_FOUND. If `id` is NULL, an
 * array of them all. Release `*json` with free; after a failure it is NULL. */
TP_API tp_status tp_mpi_dump(const char *id, char **json);

/* Private from here on. The library is told how long this program's records are. */

TP_API size_t tp_mpi_private_list(tp_mpi_record *records, size_t capacity, size_t record_bytes);
TP_API tp_status tp_mpi_private_find(MPI_Comm comm, tp_mpi_record *record, size_t record_bytes);

static inline size_t tp_mpi_list(tp_mpi_record *records, size_t capacity) {
    return tp_mpi_private_list(records, capacity, sizeof *records);
}

static inline tp_status tp_mpi_find(MPI_Comm comm, tp_mpi_record *record) {
    return tp_mpi_private_find(comm, record, sizeof *record);
}

#ifdef __cplusplus
}
#endif
#endif
