/* The CPU time of each address under each timer, in a table of fixed size. When it is full, a new
 * address takes the place of a light one, whose time stays with its timer as TPI_AT_OTHERS.
 * All of it is safe in a signal handler, on any thread, and never waits. */
#ifndef TPI_SAMPLE_COUNTS_H
#define TPI_SAMPLE_COUNTS_H

#include "tinyprof/timer.h"

#include <stdbool.h>
#include <stdint.h>

/* In place of an address. */
enum { TPI_AT_OTHERS, TPI_AT_MPI, TPI_AT_OPENMP, TPI_AT_CORE, TPI_AT_FIRST_CODE };

enum { TPI_MOST_COUNTS = 1 << 15 };

typedef struct tpi_code_spot {
    const tp_path *path;
    uintptr_t address;
} tpi_code_spot;

typedef struct tpi_count {
    tpi_code_spot spot;
    int64_t nanoseconds;
    uint32_t next; /* in its bucket, from 1 */
    /* For code that may be unloaded: see unload.h. */
    uint16_t module;
    bool came_late, is_gone;
} tpi_count;

/* Empties the table, or makes it. `is_alone`: no other thread is using it. False: out of memory. */
bool tpi_counts_reset(bool is_alone);
void tpi_counts_add(tpi_code_spot spot, bool came_late, int64_t nanoseconds);

/* Each count's fields may change while they are read. One without time means nothing. */
void tpi_counts_each(void (*visit)(tpi_count *count, void *user), void *user);

#endif
