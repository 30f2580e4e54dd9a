/* The functions that samples and blocks are charged to, and the files that hold them. */
#ifndef TPI_PROFILE_FUNCTION_H
#define TPI_PROFILE_FUNCTION_H

#include <stdbool.h>
#include <stddef.h>

/* The row in which a list adds up what it has no room for. */
#define TPI_OTHER_FUNCTIONS "(other functions)"
/* The rows of threads that are in those libraries, whichever function runs. */
#define TPI_WAITING_IN_MPI "(waiting in MPI)"
#define TPI_WAITING_IN_OPENMP "(waiting in OpenMP)"
/* The start of the row for CPU time that has no samples. A reason may follow. */
#define TPI_NOT_SAMPLED "(not sampled"

/* Between the places of a stack. No module's name has its "<". */
#define TPI_CALLED_BY " < "

/* Its figures are means over all ranks; one that lacks the row counts as 0. */
typedef struct tpi_function {
    /* While it `is_unnamed`, a stack from the innermost place out, each as module and offset:
     * "libc.so.6@58254c+0x98920 < app@3fa2c1+0x1234". */
    const char *name;
    const char *source;   /* "hydro.f90:120", the line with most of it; or "" */
    const char *module;   /* the name of its file, without the folder; or "" */
    double seconds;       /* of CPU time, on all threads */
    double at_peak_bytes; /* in a site's callers */
    bool is_waiting;      /* in MPI or OpenMP */
    bool is_unnamed;
    bool estimated; /* some of its bytes were sampled */
} tpi_function;

/* Largest first, once they are named. */
typedef struct tpi_functions {
    tpi_function *rows;
    size_t count;
} tpi_functions;

/* A file that unnamed functions are in. */
typedef struct tpi_module {
    const char *name;     /* as they have it: "app@3fa2c1" */
    const char *path;     /* absolute */
    const char *build_id; /* in hexadecimal, or "" */
} tpi_module;

#endif
