/* The main thread's timers that a look reads, with what each has gained since the look before.
 * Times are ticks, and all is in integers: a step must leave the floating-point flags alone. */
#ifndef TPI_SERIES_ROSTER_H
#define TPI_SERIES_ROSTER_H

#include "core/timer/survey.h"

/* Of more timers than this, it keeps the longest. */
enum { TPI_ROSTER_SIZE = 4096 };

typedef struct tpi_member {
    int64_t seen, gain;         /* in all, and since the look before */
    int64_t mpi_seen, mpi_gain; /* the part in MPI calls, at any depth */
    int64_t usual;              /* a fading sum of its gains */
    uint16_t parent, depth;     /* the parent is an earlier member */
    uint8_t column;             /* see history.h; 0 is none */
    bool is_mpi;
    bool is_grafted; /* its path may be another node's too */
    bool is_vague;   /* that, or its time or an ancestor's is estimated */
} tpi_member;

/* Member 0 is the whole run. */
typedef struct tpi_roster {
    size_t count;
    const tpi_node *newest; /* that it has come across */
    int64_t usual_steps;    /* in 256ths, fading as `usual` does */
    int64_t usual_mpi;
    int odd_looks; /* the latest ones that were too slow to be called usual */

    bool is_short;      /* some node is no member */
    int64_t bar;        /* no such node had more when the roster was last thinned */
    int64_t thinned_at; /* in the run's counted ticks */

    uint16_t by_node[2 * TPI_ROSTER_SIZE];
    tpi_node_reading readings[TPI_ROSTER_SIZE];
    tpi_member members[TPI_ROSTER_SIZE];
} tpi_roster;

/* value * part / whole, without overflow. */
int64_t tpi_scale_ticks(int64_t value, int64_t part, int64_t whole);

void tpi_roster_clear(tpi_roster *roster);
void tpi_roster_copy(tpi_roster *copy, const tpi_roster *roster);

/* Adds the nodes that are new, and reads all. `at` is the counted ticks at `now`. */
void tpi_roster_read(tpi_roster *roster, int64_t now, int64_t at, bool urgent);
/* For a roster that is short, before it is read: makes room, and adds the longest of the nodes that
 * it lacks. It reads every node, and renumbers the members. */
void tpi_roster_thin(tpi_roster *roster, int64_t now, int64_t at, bool urgent);

/* Moves the gains on to the moment `at`. If that is earlier than the reading, each member is taken
 * to have gone on at its usual pace, or with `evenly` at the pace since the last look. */
void tpi_roster_advance(tpi_roster *roster, int64_t at, bool evenly);
/* Makes the gains, of that many steps, part of what is usual. */
void tpi_roster_learn(tpi_roster *roster, uint64_t steps);

/* 0 until it has learnt any. */
int64_t tpi_roster_usual_step(const tpi_roster *roster);

typedef struct tpi_blame {
    const tp_path *path; /* or NULL */
    int64_t ticks;
    bool is_in_mpi;
} tpi_blame;

/* The deepest timer that has most of a step's `excess`, among the gains of that many steps. */
tpi_blame tpi_roster_blame(const tpi_roster *roster, uint64_t steps, int64_t excess);

#endif
