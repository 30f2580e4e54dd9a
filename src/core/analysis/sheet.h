/* A sheet is a table of finished figures, in their order. A format only picks columns and lays them
 * out, so all formats agree. */
#ifndef TPI_ANALYSIS_SHEET_H
#define TPI_ANALYSIS_SHEET_H

#include "core/analysis/figure.h"
#include "core/analysis/outline.h"

/* COLUMN(id, key, unit). The first three are a spread, in the unit of their sheet. The errors are
 * the 95 % bounds on that spread and on exclusive time, and are absent where those are exact. */
#define TPI_COLUMNS(COLUMN)                                                                        \
    COLUMN(TPI_COL_MIN, "min", TPI_SECONDS)                                                        \
    COLUMN(TPI_COL_MEAN, "mean", TPI_SECONDS)                                                      \
    COLUMN(TPI_COL_MAX, "max", TPI_SECONDS)                                                        \
    COLUMN(TPI_COL_IMBALANCE, "imbalance", TPI_RATIO)                                              \
    COLUMN(TPI_COL_THREAD_IMBALANCE, "thread_imbalance", TPI_RATIO)                                \
    COLUMN(TPI_COL_RANK, "rank", TPI_NUMBER)                                                       \
    COLUMN(TPI_COL_SHARE, "share", TPI_PER_CENT)                                                   \
    COLUMN(TPI_COL_CALLS, "calls", TPI_NUMBER)                                                     \
    COLUMN(TPI_COL_THREADS, "threads", TPI_NUMBER)                                                 \
    COLUMN(TPI_COL_EXCLUSIVE, "exclusive", TPI_SECONDS)                                            \
    COLUMN(TPI_COL_ERROR, "error", TPI_SECONDS)                                                    \
    COLUMN(TPI_COL_EXCLUSIVE_ERROR, "exclusive_error", TPI_SECONDS)                                \
    COLUMN(TPI_COL_PER_CALL, "per_call", TPI_SECONDS)                                              \
    COLUMN(TPI_COL_LOST, "lost", TPI_SECONDS)                                                      \
    COLUMN(TPI_COL_PEAK_TIME, "peak_time", TPI_SECONDS)                                            \
    COLUMN(TPI_COL_PEAK_STEP, "peak_step", TPI_NUMBER)                                             \
    COLUMN(TPI_COL_BYTES, "bytes", TPI_BYTES)                                                      \
    COLUMN(TPI_COL_ALLOCS, "allocs", TPI_NUMBER)                                                   \
    COLUMN(TPI_COL_FREES, "frees", TPI_NUMBER)                                                     \
    COLUMN(TPI_COL_BLOCKS, "blocks", TPI_NUMBER)                                                   \
    COLUMN(TPI_COL_PEAK, "peak", TPI_BYTES)                                                        \
    COLUMN(TPI_COL_AT_PEAK, "at_peak", TPI_BYTES)                                                  \
    COLUMN(TPI_COL_AVERAGE, "average", TPI_BYTES)                                                  \
    COLUMN(TPI_COL_LIVE, "live", TPI_BYTES)                                                        \
    COLUMN(TPI_COL_RESIDENT, "resident", TPI_BYTES)                                                \
    COLUMN(TPI_COL_PEAK_RESIDENT, "peak_resident", TPI_BYTES)                                      \
    COLUMN(TPI_COL_RESERVED, "reserved", TPI_BYTES)                                                \
    COLUMN(TPI_COL_LIMIT, "limit", TPI_BYTES)                                                      \
    COLUMN(TPI_COL_REFUSED, "refused", TPI_NUMBER)                                                 \
    COLUMN(TPI_COL_BAD_FREES, "bad_frees", TPI_NUMBER)                                             \
    COLUMN(TPI_COL_MEASURED_CALLS, "measured_calls", TPI_NUMBER)

/* After them comes a column for each metric, which holds the mean of a further one. The
 * measured calls are absent unless they are only some. */
enum {
    TPI_COLUMNS(TPI_METRIC_ID) TPI_COL_METRICS,
    TPI_COLUMN_COUNT = TPI_COL_METRICS + TPI_METRIC_COUNT
};

typedef struct tpi_line {
    const char *name;
    tpi_indent indent;
    size_t source;     /* its row in the list that the sheet was made from, or TPI_NONE */
    size_t folded;     /* in an "Other" line, how many it stands for */
    bool is_spread;    /* over several threads or ranks; else only the mean says anything */
    bool is_distorted; /* by the cost of timing it */
    bool is_misnested; /* it has a nesting finding */
    bool is_as_it_ran; /* among synchronized times, so it may be a wait for others' kernels */
    bool is_at_least;  /* its peak is a lower bound */
    bool is_sampled;   /* its bytes and blocks are estimates, from a sample of the heap */
    double of[TPI_COLUMN_COUNT];
} tpi_line;

typedef struct tpi_sheet {
    tpi_line *lines;
    size_t count;
    tpi_unit unit;
    double crowded_at;    /* in a crowded tree, the per cent below which all is left out; else 0 */
    tpi_ranking left_out; /* the timers that no line stands for */
} tpi_sheet;

const char *tpi_column_key(int column);
tpi_unit tpi_column_unit(const tpi_sheet *sheet, int column);
/* Whether the line's figure in that column is an estimate. */
bool tpi_is_estimate(const tpi_line *line, int column);
/* The largest bound on any of its estimates; 0 if it has none. */
double tpi_sheet_bound(const tpi_sheet *sheet);

/* What sheets are made from, and their memory. If that runs out they are incomplete, and
 * tpi_analysis_end says so. */
typedef struct tpi_analysis {
    const tpi_profile *whole;
    tpi_profile part; /* that the options chose */
    tpi_report_options options;
    tpi_pool pool;
    tpi_line spare;
} tpi_analysis;

/* Both give false if memory ran out. End it even then. */
bool tpi_analysis_begin(tpi_analysis *a, const tpi_profile *profile,
                        const tpi_report_options *options);
bool tpi_analysis_end(tpi_analysis *a);

/* The rest is for making sheets. */

/* A new last line, whose figures are all absent. Never NULL, and valid until the next. */
tpi_line *tpi_line_add(tpi_analysis *a, tpi_sheet *sheet, const char *name, size_t source);
/* Fills the three columns of a spread, its imbalance and its rank. */
void tpi_line_spread(const tpi_analysis *a, tpi_line *line, const tpi_spread *spread,
                     bool is_spread);
/* The spread of `some` of `all` ranks, once the others count as 0. `some` is 0 if unknown. */
tpi_spread tpi_spread_over_all(tpi_spread spread, uint64_t some, uint64_t all);
/* To the nearest whole number, but one call is never rounded away. */
double tpi_calls_per_rank(double calls, uint64_t ranks);
/* Of the mean run, so that the shares of mean times add up. */
static inline double tpi_share_of_run(const tpi_analysis *a, double seconds) {
    return tpi_share(seconds, a->whole->meta.seconds.avg);
}
/* A smaller share prints as 0.0. */
#define TPI_LEAST_PRINTED_SHARE 0.05
/* A tree with too many rows tries higher thresholds. This is the next, or 0 if none is left up to
 * `most`. A reader who asks for less than 1 % wants the rows, and gets none. */
double tpi_higher_threshold(double threshold, double most);
/* Works out the rest of each line's indent from the depths. */
void tpi_sheet_draw(tpi_sheet *sheet);
/* Whether a short report is of a run whose only timers are MPI calls, or the process itself. */
bool tpi_folds_without_timers(tpi_analysis *a);
/* For the two columns of errors. */
static inline double tpi_bound(double seconds) {
    return tpi_figure(seconds) > 0 ? tpi_figure(seconds) : TPI_ABSENT;
}
/* The seconds below which timers fold. */
double tpi_smallest_seconds(const tpi_analysis *a);

#endif
