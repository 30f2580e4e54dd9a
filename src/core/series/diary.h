/* One run's recording, and what is done at the end of each step. Most steps only note their length.
 * A *look* reads the timers: where a span or a single step begins or ends, which is ever more
 * rarely; after a slow step; and else as often as a thousandth of the time pays for. */
#ifndef TPI_SERIES_DIARY_H
#define TPI_SERIES_DIARY_H

#include "core/series/history.h"
#include "core/timer/step_note.h"

/* What ends a step. A later kind replaces an earlier one. */
typedef enum tpi_step_kind { TPI_BY_TIME, TPI_BY_COLLECTIVE, TPI_BY_PROGRAM } tpi_step_kind;

typedef struct tpi_diary {
    tpi_step_kind kind;
    bool keeps_singles, keeps_next;
    bool is_changing; /* a reader without the lock must leave it alone */
    int64_t slice;    /* a step that is cut by time */

    tpi_step_note note;     /* of the step that is ending; the caller sets it */
    int64_t unsynchronized; /* the latest such step's ticks */

    uint64_t looked_steps;
    int64_t usual_step;
    int64_t own;                                  /* what the look before it took of this step */
    int64_t look_cost, gauge_cost, thinning_cost; /* the last is of the latest look */
    int64_t next_look, next_gauges, next_thinning;

    tpi_gauges gauges;
    tpi_history history;
    tpi_roster roster;
} tpi_diary;

/* Forgets all steps, so that the next is step 1 and holds all the time so far. */
void tpi_diary_restart(tpi_diary *diary, tpi_step_kind kind, bool keeps_singles);
void tpi_diary_copy(tpi_diary *copy, const tpi_diary *diary);

/* In these, `at` is the run's counted ticks at the clock's `now`. They give the ticks that a look
 * cost, or 0 if there was none. */
int64_t tpi_diary_step(tpi_diary *diary, int64_t now, int64_t at);
/* Ends each slice that is over. */
int64_t tpi_diary_slice(tpi_diary *diary, int64_t now, int64_t at);

/* Up to this step, a step that ends before `next_look` and is no longer than the open span's
 * slowest needs nothing but tpi_diary_skip. */
uint64_t tpi_diary_quiet_until(const tpi_diary *diary);
void tpi_diary_skip(tpi_diary *diary, uint64_t last_step, int64_t end);

/* For a copy: books the steps since the last look. The second then keeps the rest as step 0. */
void tpi_diary_catch_up(tpi_diary *diary, int64_t now, int64_t at, bool urgent);
void tpi_diary_keep_rest(tpi_diary *diary);

#endif
