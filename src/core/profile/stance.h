/* A *stance* is where one rank stands at one moment: how long it has been still, and what it waits
 * for. The verdict on a hang is derived from the stances of all ranks, and from nothing else. */
#ifndef TPI_PROFILE_STANCE_H
#define TPI_PROFILE_STANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The kinds of what is pending. A file's or a window's call has none. */
#define TPI_PENDING_RECEIVE "receive"
#define TPI_PENDING_SEND "send"
#define TPI_PENDING_COLLECTIVE "collective"

/* An operation that an MPI call waits for. */
typedef struct tpi_pending {
    const char *call; /* "MPI_Waitall" */
    const char *kind;
    const char *operation;    /* "MPI_Irecv"; the call itself, if that blocks */
    const char *communicator; /* its id */
    int peer, tag;   /* the peer or root is a rank of the communicator; -1 is any, or none */
    uint64_t number; /* among the communicator's collectives, from 1; or 0 */
    bool polls;      /* the call returns, and is made again and again */
    bool unsure;     /* it may have finished, or the call may return without it */
} tpi_pending;

/* A rank's place in one communicator. Together, these translate peers to ranks of the job. */
typedef struct tpi_membership {
    const char *id, *name;
    int rank;
    uint64_t size;        /* of both groups, in an intercommunicator */
    uint64_t side;        /* 1 or 2 there, and else 0 */
    uint64_t collectives; /* that the rank has entered */
} tpi_membership;

typedef struct tpi_thread_stance {
    int thread;        /* 0 is the main one; -1 in a plain run */
    const char *where; /* "step/solve", or in a plain run its name and where it sleeps */
} tpi_thread_stance;

/* The values of `cpu`. */
#define TPI_CPU_BUSY "busy"
#define TPI_CPU_ASLEEP "asleep"

typedef struct tpi_stance {
    int rank;
    const char *host;
    double time;          /* seconds since 1970 */
    double lasts_seconds; /* a rank that lives has a newer stance by then */
    double still_seconds; /* since its latest progress */
    double usual_seconds; /* the longest of its latest MPI calls that have ended */
    double hang_seconds;  /* the setting */
    uint64_t step;        /* that it is in; 0 if none has ended */
    const char *cpu;      /* while it was still; "" if unknown */
    const char *ended_by; /* "" while it runs */
    const char *meeting;  /* the call in which it waits for all ranks to report, or "" */
    bool sees_mpi;        /* its calls are monitored */
    bool is_partial;      /* some of the job's ranks are not profiled */
    tpi_thread_stance *threads;
    size_t thread_count;
    tpi_pending *pending;
    size_t pending_count;
    tpi_membership *memberships;
    size_t membership_count;
} tpi_stance;

/* A verdict. In a profile, one that the watchdog gave during the run. */
typedef struct tpi_hang {
    const char *text;
    const char *where; /* the timer that is to blame, or "" */
    int rank;          /* or -1 */
    uint64_t step;
    double seconds;
    bool unresolved; /* the run has not moved since */
} tpi_hang;

typedef struct tpi_hangs {
    tpi_stance *stances; /* one for each rank, in the files that ranks save by themselves */
    size_t stance_count;
    tpi_hang *stalls;
    size_t stall_count;
    bool has_all_files; /* so a rank with no stance has left none; never saved */
} tpi_hangs;

#endif
