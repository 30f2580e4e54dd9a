/* What changed between two runs (docs/command.md). Times and bytes are those of the thread or rank
 * with the most, since that one holds up the others. */
#ifndef TPI_DIFF_COMPARE_H
#define TPI_DIFF_COMPARE_H

#include "core/profile/profile.h"
#include "tinyprof/status.h"

enum { TPI_BEFORE, TPI_AFTER, TPI_SIDES };

typedef struct tpi_compare_options {
    const tpi_profile *runs[TPI_SIDES];
    const char *names[TPI_SIDES]; /* of their files */
    bool by_name;                 /* implied by a log */
    const char *subtree;          /* a path or the end of one; by name, a region; NULL is all */
    bool gate;
    bool totals;          /* the gate makes no allowance for a different number of steps */
    double fail_over;     /* per cent */
    double floor_seconds; /* growth of this much or less never fails */
} tpi_compare_options;

typedef struct tpi_timing {
    bool present;
    uint64_t calls;
    double inclusive, exclusive;
    double per_call; /* inclusive, the mean over all calls; 0 if there were none */
} tpi_timing;

typedef struct tpi_timer_change {
    const char *name;
    size_t parent; /* an earlier row, or TPI_NONE */
    tpi_timing sides[TPI_SIDES];
    bool maybe_in_other; /* missing from a log whose "Other" row may hide it */
    double expected;     /* inclusive seconds after, had nothing changed but the run's length */
    bool fails;
} tpi_timer_change;

typedef struct tpi_memory_change {
    const char *arena; /* NULL: the process's resident memory */
    const char *name;  /* of a site's timer; NULL: the whole arena or process */
    size_t timer;      /* when compared by path, the site's row of `timers`; else TPI_NONE */
    bool present[TPI_SIDES];
    double peak_bytes[TPI_SIDES];
} tpi_memory_change;

/* A parameter or a label. */
typedef struct tpi_setting_change {
    const char *key;
    const tpi_param *sides[TPI_SIDES]; /* NULL where it is not set */
} tpi_setting_change;

typedef struct tpi_setting_changes {
    tpi_setting_change *rows; /* by key */
    size_t count;
} tpi_setting_changes;

enum { TPI_MAX_COMPARE_WARNINGS = 8 };

/* It points into the two profiles, which must outlive it. */
typedef struct tpi_comparison {
    tpi_pool pool;
    tpi_compare_options options;
    tpi_timer_change total; /* the whole run, or the subtree */
    tpi_timer_change *timers;
    size_t timer_count;
    size_t *ranking;           /* rows of `timers`, by the size of the change in exclusive time */
    tpi_memory_change *memory; /* by the size of the change */
    size_t memory_count;
    bool knows_params; /* a log has none */
    tpi_setting_changes params, labels;
    const char *warnings[TPI_MAX_COMPARE_WARNINGS];
    size_t warning_count;
    bool allows_for_steps;
    size_t failures; /* of the gate, `total` included */
} tpi_comparison;

/* Release `out` whatever the result. A failure sets tp_last_error. */
tp_status tpi_compare_runs(const tpi_compare_options *options, tpi_comparison *out);
void tpi_comparison_release(tpi_comparison *comparison);

/* The names from the top down to `timer`, which may be TPI_NONE. Gives how many. */
size_t tpi_comparison_path(const tpi_comparison *comparison, size_t timer,
                           const char *names[TPI_MAX_DEPTH]);

#endif
