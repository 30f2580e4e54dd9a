/* What changed between two runs (docs/command.md), as plain data that the formats only lay out.
 * Times and bytes are those of the thread or rank with the most, since that one holds up the
 * others.
 */
#ifndef TPI_DIFF_COMPARISON_H
#define TPI_DIFF_COMPARISON_H

#include "base/text.h"
#include "core/analysis/figure.h"
#include "core/analysis/outline.h"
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

/* One figure in both runs. */
typedef struct tpi_change {
    double sides[TPI_SIDES];  /* or TPI_ABSENT */
    double by;                /* an absent side counts as 0 */
    double factor;            /* after over before, or TPI_ABSENT */
    double errors[TPI_SIDES]; /* the 95 % bound of a side that is an estimate; else 0 */
} tpi_change;

static inline tpi_change tpi_change_of(double before, double after) {
    return (tpi_change){{before, after},
                        tpi_figure(after) - tpi_figure(before),
                        tpi_quotient(after, tpi_figure(before)),
                        {0, 0}};
}

static inline bool tpi_has_both(const tpi_change *change) {
    return change->sides[TPI_BEFORE] >= 0 && change->sides[TPI_AFTER] >= 0;
}

/* How much of `by` may be only the errors of estimates. */
static inline double tpi_change_bound(const tpi_change *change) {
    return change->errors[TPI_BEFORE] + change->errors[TPI_AFTER];
}

/* If so, it is called neither slower nor faster. */
static inline bool tpi_is_within_bounds(const tpi_change *change) {
    double bound = tpi_change_bound(change);
    return bound > 0 && tpi_has_both(change) && __builtin_fabs(change->by) <= bound;
}

/* The 95 % bound of bytes that the heap's samples stand for, of at most 512 KiB each. */
static inline double tpi_sampled_bound(double bytes) {
    return 1.96 * __builtin_sqrt(tpi_figure(bytes) * (512 << 10));
}

/* A timer's changes are those of its metrics, and then these. All but the first are inclusive. */
enum {
    TPI_CHANGE_CALLS = TPI_METRIC_COUNT,
    TPI_CHANGE_PER_CALL,
    TPI_CHANGE_PER_STEP,
    TPI_CHANGE_EXPECTED, /* from the time after, had nothing changed but the run's length */
    TPI_CHANGE_SURPRISE, /* the part that the run's length does not explain; by name, exclusive */
    TPI_CHANGES
};

typedef struct tpi_timer_change {
    const char *name;
    size_t parent;                     /* an earlier row, or TPI_NONE */
    const tpi_timer *sides[TPI_SIDES]; /* NULL in a run that lacks it */
    tpi_change of[TPI_CHANGES];
    bool maybe_in_other; /* missing from a log whose "Other" row may hide it */
    bool fails;
} tpi_timer_change;

typedef struct tpi_memory_change {
    const char *arena; /* NULL: the process's resident memory */
    const char *name;  /* of a site's timer; NULL: the whole arena or process */
    size_t timer;      /* when compared by path, the site's row of `timers`; else TPI_NONE */
    tpi_change peak;
    bool is_unknown;                  /* a run has the row, but did not measure its peak */
    const tpi_site *sites[TPI_SIDES]; /* by path, in the runs that have it; else NULL */
} tpi_memory_change;

/* A sampled function's CPU time, or a caller's bytes at the peak. A run that lacks it has 0. */
typedef struct tpi_function_change {
    const char *name, *source;
    tpi_change change;
} tpi_function_change;

typedef struct tpi_function_changes {
    tpi_function_change *rows; /* by the size of the change; those within bounds come last */
    size_t count;
} tpi_function_changes;

/* A parameter or a label. */
typedef struct tpi_setting_change {
    const char *key;
    const tpi_param *sides[TPI_SIDES]; /* NULL where it is not set */
} tpi_setting_change;

typedef struct tpi_setting_changes {
    tpi_setting_change *rows; /* by key */
    size_t count;
} tpi_setting_changes;

/* The timers are ranked by the change in each metric, and then in these ways. A ranking leaves out
 * those that it has nothing to say of. */
enum {
    TPI_RANK_BY_CALLS = TPI_CHANGE_CALLS,
    TPI_RANK_BY_RATE,
    TPI_RANK_APPEARED,
    TPI_RANK_WENT,
    TPI_RANK_FAILURES,
    TPI_RANK_ALL, /* by exclusive time, and none left out */
    TPI_RANKINGS
};

typedef enum tpi_cause_kind {
    TPI_CAUSE_PATH,    /* the own time of a name, nearly all of whose change is at `timer` */
    TPI_CAUSE_NAME,    /* the same, spread over several paths; `timer` has the most */
    TPI_CAUSE_SUBTREE, /* many small changes in and below `timer` */
    TPI_CAUSE_OUTSIDE  /* time in no timer */
} tpi_cause_kind;

/* A part of the run's change. No time is in two causes. */
typedef struct tpi_cause {
    tpi_cause_kind kind;
    const char *name;
    size_t timer;                   /* a row of `timers`, or TPI_NONE */
    size_t timers;                  /* how many rows it adds up */
    tpi_change seconds;             /* as in ledger.h */
    const char *remark;             /* such as "new" or "2x the calls"; or "" */
    tpi_function_changes functions; /* the few that have much of it */
} tpi_cause;

typedef struct tpi_finding_change {
    const char *kind;
    const tpi_finding *sides[TPI_SIDES]; /* NULL in a run that lacks it */
    size_t timer;                        /* a row of `timers`, or TPI_NONE */
} tpi_finding_change;

typedef enum tpi_outcome { TPI_SAME, TPI_SLOWER, TPI_FASTER, TPI_UNKNOWN } tpi_outcome;

typedef struct tpi_diff_verdict {
    tpi_outcome outcome;
    const char *headline, *caution, *memory; /* sentences; all but the first may be "" */
    tpi_change seconds; /* from what the run before would take for the later's steps */
    tpi_cause *causes;  /* the largest first */
    size_t cause_count;
    double rest_seconds; /* of seconds.by, in no cause */
    bool knows_findings; /* a log has none */
    tpi_finding_change *findings;
    size_t finding_count;
} tpi_diff_verdict;

enum { TPI_MAX_COMPARE_WARNINGS = 12 };

/* It points into the two profiles, which must outlive it. */
typedef struct tpi_comparison {
    tpi_pool pool;
    tpi_compare_options options;
    tpi_diff_verdict verdict;
    tpi_timer_change total; /* the whole run, or the subtree */
    tpi_timer_change *timers;
    size_t timer_count;
    size_t *row_of[TPI_SIDES]; /* by path: each side's timers' rows; TPI_NONE outside the subtree */
    size_t left_out; /* timers of one run, because the other is an excerpt that lacks them */
    double other_seconds[TPI_SIDES]; /* the mean exclusive time of a log's "Other" row */
    tpi_ranking rankings[TPI_RANKINGS];
    tpi_memory_change *memory; /* by the size of the change */
    size_t memory_count;
    tpi_function_changes functions, callers; /* empty unless both runs have some */
    bool knows_params;                       /* a log has none */
    tpi_setting_changes params, labels;
    const char *warnings[TPI_MAX_COMPARE_WARNINGS];
    size_t warning_count;
    bool allows_for_steps;
    double largest_bound; /* of any timer's time in either run; 0 if all are exact */
    size_t failures;      /* of the gate, `total` included */
} tpi_comparison;

/* The steps of making one. Those that give nothing report through pool.failed. */
tp_status tpi_match_paths(tpi_comparison *c);
tp_status tpi_match_names(tpi_comparison *c);
void tpi_compare_memory(tpi_comparison *c);
void tpi_compare_functions(tpi_comparison *c);
void tpi_reach_verdict(tpi_comparison *c);
void tpi_compare_findings(tpi_comparison *c);
/* Parameters, labels and warnings. */
void tpi_compare_settings(tpi_comparison *c);

/* Those sampled in the timers of either name; if `name` is NULL, in no timer. The times before
 * are multiplied by `scale`. */
tpi_function_changes tpi_functions_in(tpi_comparison *c, const char *name, const char *old_name,
                                      double scale);
tpi_function_changes tpi_callers_of(tpi_comparison *c, const tpi_site *const sites[TPI_SIDES]);
/* The few that have much of a change of `whole`. It overwrites the rows of `all`. */
tpi_function_changes tpi_largest_functions(tpi_function_changes all, double whole);
/* It needs `memory`. "" if no peak moved much. */
const char *tpi_memory_verdict(tpi_comparison *c);

void tpi_put_timer_name(tpi_text *out, const tpi_comparison *c, size_t timer);
/* The same, unless that would hide how it differs from another of `rows`. */
void tpi_put_distinct_name(tpi_text *out, const tpi_comparison *c, size_t timer, tpi_ranking rows);
void tpi_put_memory_name(tpi_text *out, const tpi_comparison *c, const tpi_memory_change *row);
void tpi_put_function(tpi_text *out, const tpi_function_change *row);

static inline bool tpi_has_excerpt(const tpi_comparison *c) {
    return c->options.runs[TPI_BEFORE]->meta.partial || c->options.runs[TPI_AFTER]->meta.partial;
}

/* Only an excerpt lacks a time. */
static inline bool tpi_lacks_time(const tpi_profile *run, const tpi_timer *timer, int metric) {
    return run->meta.partial && !timer->metrics[metric].measured;
}

/* False for a log that shows several ranks but not how many. */
bool tpi_knows_ranks(const tpi_profile *run);

static inline const tpi_timer *tpi_kept_timer(tpi_comparison *c, tpi_timer timer) {
    tpi_timer *copy = TPI_NEW(&c->pool, tpi_timer, 1);
    return copy ? __builtin_memcpy(copy, &timer, sizeof timer) : NULL;
}

/* The row for (scope, name); a new one takes the number *count, which then grows. */
static inline size_t tpi_compare_row(tpi_comparison *c, tpi_index *index, size_t scope,
                                     const char *name, size_t *count) {
    size_t row = tpi_index_add(index, scope, name, *count);
    c->pool.failed |= row == TPI_NONE;
    *count += row == *count;
    return row;
}

#endif
