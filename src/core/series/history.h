/* What is kept of the steps so far. Times are the run's counted ticks.
 *
 * Step 1 is span 0. The other spans are equally wide, and when they are full, neighbours are added
 * up. Each of the largest timers has a *column*, with its ticks in each span and each single step.
 */
#ifndef TPI_SERIES_HISTORY_H
#define TPI_SERIES_HISTORY_H

#include "core/series/gauges.h"
#include "core/series/roster.h"

enum {
    TPI_SPANS = 1 + 64,
    TPI_SAMPLED_STEPS = 128,
    TPI_KEPT_STEPS = TPI_SAMPLED_STEPS + 2, /* with step 1, and the time after the last */
    TPI_COLUMNS = 128                       /* column 0 is the whole run's */
};

typedef struct tpi_step_span {
    int64_t end, in_mpi;
    int64_t synchronizing;                                         /* see tpi_stretch */
    int64_t queued, resident_bytes, arena_bytes[TPI_ARENA_TRACKS]; /* the latest gauges */
    struct {
        uint64_t step;
        int64_t ticks, queued;
        tpi_blame blame;
    } slowest;
} tpi_step_span;

typedef struct tpi_kept_step {
    uint64_t step, ticket;
    int64_t queued;
    bool synchronized, favoured; /* see tpi_single_step */
} tpi_kept_step;

typedef struct tpi_step_ticks {
    int64_t all, mpi;
} tpi_step_ticks;

typedef struct tpi_history {
    uint64_t steps;
    int64_t end;  /* of the latest step */
    int shift;    /* a span has 1 << shift steps */
    size_t open;  /* the span of the next step */
    size_t kept;  /* single steps */
    size_t worst; /* the sampled one with the highest ticket */
    size_t columns;
    uint16_t owners[TPI_COLUMNS]; /* members; 0 in a free column */

    tpi_step_span spans[TPI_SPANS];
    tpi_kept_step singles[TPI_KEPT_STEPS];
    int64_t in_spans[TPI_COLUMNS][TPI_SPANS];
    tpi_step_ticks in_singles[TPI_COLUMNS][TPI_KEPT_STEPS];
} tpi_history;

static inline uint64_t tpi_span_last_step(const tpi_history *history, size_t span) {
    return 1 + ((uint64_t)span << history->shift);
}

void tpi_history_clear(tpi_history *history);
void tpi_history_copy(tpi_history *copy, const tpi_history *history);

/* Whether a step after the first, with this ticket, is to be kept if it is the next. */
bool tpi_history_wants(const tpi_history *history, uint64_t ticket);

/* After the members have been renumbered. */
void tpi_history_find_owners(tpi_history *history, const tpi_roster *roster);
/* Gives columns to the members that have become the largest. Call it after an advance of the
 * roster, before these two, which book the gains of every advance. */
void tpi_history_choose(tpi_history *history, tpi_roster *roster);
void tpi_history_add_to_span(tpi_history *history, const tpi_roster *roster);
/* `own` ticks of the step were the profiler's. Step 0 takes no other's place. */
void tpi_history_keep_step(tpi_history *history, const tpi_roster *roster, tpi_kept_step step,
                           int64_t own);

/* Gives the open span the gauges' figures. */
void tpi_history_note(tpi_history *history, tpi_gauges *gauges);
/* After its last step. */
void tpi_history_close_span(tpi_history *history);

#endif
