/* A scaling study: runs of one program on different numbers of ranks and threads. Every figure is
 * derived here, and the formats only lay them out. */
#ifndef TPI_SCALE_STUDY_H
#define TPI_SCALE_STUDY_H

#include "base/text.h"
#include "core/analysis/figure.h"
#include "tinyprof/status.h"

enum { TPI_MOST_SIZES = 128 };
/* In per cent. Below this efficiency, a run or a timer has stopped scaling. */
#define TPI_POOR_EFFICIENCY 70.0

typedef struct tpi_study_run {
    const tpi_profile *profile;
    const char *file;
    uint64_t ranks, threads, steps; /* threads of one rank. 0 is taken from the profile */

    /* The rest is derived. A timer that follows the steps is multiplied by `scale`. */
    double scale;
    double loop_share; /* of the own time of the timers around the loop, that was in its steps */
    double following;  /* the seconds of the timers that follow the steps */
    double seconds;    /* for the study's number of steps */
} tpi_study_run;

/* A run's or a timer's figures at one size. Any may be TPI_ABSENT. */
typedef struct tpi_scaling {
    double seconds, calls;      /* of the mean rank */
    double speedup, efficiency; /* the second in per cent */
    double lost;                /* beyond the ideal time; negative for a gain, and 0 if unknown */
    bool is_estimate;
} tpi_scaling;

/* The runs with one number of ranks and of threads. Its figures are those of the median run. */
typedef struct tpi_study_size {
    uint64_t ranks, threads;
    tpi_study_run *runs; /* the fastest first */
    size_t run_count;
    const tpi_study_run *middle[2];
    double workers;       /* ranks times threads */
    double ideal_speedup; /* those over the first size's */
    double ideal_share;   /* of the first size's time, that this one should take */
    tpi_scaling whole;
    double least_seconds, most_seconds;
    double load_balance, communication; /* in per cent */
    double peak_bytes;                  /* resident, on the rank with the most */
    bool is_incomplete;
    const char *label; /* "8", or "8x4" if any size has threads */
    const char *words; /* "8 ranks x 4 threads" */
} tpi_study_size;

typedef struct tpi_study_row {
    const char *name;
    tpi_scaling *at;  /* each size */
    size_t poor_from; /* the size from which it stays below TPI_POOR_EFFICIENCY, or TPI_NONE */
    bool matters;     /* it has 1 % of the run at some size; if inclusive, in the timers it calls */
} tpi_study_row;

/* The first and the last go by the time that is lost at the largest size, and the second by the
 * time there. */
enum { TPI_STUDY_EXCLUSIVE, TPI_STUDY_INCLUSIVE, TPI_STUDY_FUNCTIONS, TPI_STUDY_SHEETS };

typedef struct tpi_study_sheet {
    tpi_study_row *rows;
    size_t count;
} tpi_study_sheet;

typedef struct tpi_sentences {
    const char **lines; /* printable */
    size_t count;
} tpi_sentences;

typedef struct tpi_study {
    tpi_study_run *runs;
    size_t run_count;
    bool is_weak, uses_totals;

    /* The rest is derived. */
    tpi_pool pool;
    tpi_study_size *sizes; /* the smallest first */
    size_t size_count;
    bool has_threads;
    bool folds_mpi; /* MPI calls count in their callers, as some run has them */
    uint64_t steps; /* that all times are for; 0 if unknown */
    bool is_rescaled;
    tpi_index paces; /* see steps.c */
    tpi_study_sheet sheets[TPI_STUDY_SHEETS];
    size_t poor_from;
    tpi_sentences verdict, warnings;
} tpi_study;

/* Fill in the first four members. It reorders `runs`, and may leave some out, with a warning. */
tp_status tpi_study_derive(tpi_study *study);

/* Each appends to `out`, and marks it as failed if memory ran out. `top` limits each table of
 * timers; 0 is all. The JSON holds no '<'. */
void tpi_study_text(const tpi_study *study, size_t top, bool colour, tpi_text *out);
void tpi_study_csv(const tpi_study *study, tpi_text *out);
void tpi_study_json(const tpi_study *study, tpi_text *out);

#endif
