/* The programs that start a job's ranks, and the variables in which each tells of its job. */
#ifndef TPI_BASE_LAUNCHERS_H
#define TPI_BASE_LAUNCHERS_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct tpi_launcher {
    const char *sign;         /* a variable that only it sets */
    const char *job_names[4]; /* variables that name the job */
    const char *host_name;    /* one that tells its hosts apart */
    const char *host_ranks;   /* one that starts with the number of ranks on a host */
    bool serves_names;
} tpi_launcher;

/* Hydra is MPICH's launcher, and Intel MPI's. */
enum { TPI_HYDRA = 1, TPI_LAUNCHERS = 7 };
extern const tpi_launcher tpi_launchers[TPI_LAUNCHERS];

/* The one that started this process, or NULL. */
const tpi_launcher *tpi_find_launcher(void);

/* No variable names a job of Hydra's. But each host has a process that serves that job alone, and
 * has made every rank a socket. */
typedef struct tpi_hydra {
    int socket;
    pid_t proxy; /* 0 under another launcher */
} tpi_hydra;

tpi_hydra tpi_find_hydra(void);

#endif
