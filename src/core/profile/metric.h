/* The figures that every timer has. Recording, flattening, merging, saving, loading and each format
 * loop over this table, so a new metric is a row here and its reader in metric.c. */
#ifndef TPI_PROFILE_METRIC_H
#define TPI_PROFILE_METRIC_H

#include <stdbool.h>
#include <stdint.h>

typedef enum tpi_unit { TPI_SECONDS, TPI_BYTES, TPI_NUMBER, TPI_PER_CENT, TPI_RATIO } tpi_unit;

/* How several calls make one figure. Threads and ranks then make a spread of those. */
typedef enum tpi_reduction {
    TPI_TOTAL,  /* of the reader's growth in each call */
    TPI_HIGHEST /* reading at the end of a call */
} tpi_reduction;

/* ROW(id, key, unit, reduction, nests, reader). A new row goes last. */
#define TPI_METRICS(ROW)                                                                           \
    ROW(TPI_INCLUSIVE, "inclusive", TPI_SECONDS, TPI_TOTAL, true, NULL)                            \
    ROW(TPI_EXCLUSIVE, "exclusive", TPI_SECONDS, TPI_TOTAL, false, NULL)                           \
    ROW(TPI_CPU, "cpu_seconds", TPI_SECONDS, TPI_TOTAL, true, NULL)

#define TPI_METRIC_ID(id, ...) id,
enum { TPI_METRICS(TPI_METRIC_ID) TPI_METRIC_COUNT };
/* The two times come from the timer's own clock, and any further row may be absent. CPU time takes
 * a system call, so only the one timer of a plain run has it. The rest come from their readers. */
enum { TPI_FIRST_FURTHER = TPI_EXCLUSIVE + 1, TPI_FIRST_READ = TPI_CPU + 1 };

typedef struct tpi_metric {
    const char *key;
    tpi_unit unit;
    tpi_reduction reduction;
    bool nests; /* it includes the timer's children; else their totals are taken out */
    /* The calling thread's nanoseconds, bytes or count so far; negative if that cannot be read. It
     * must be safe in a signal handler, and leave errno alone. */
    int64_t (*read)(void);
} tpi_metric;

extern const tpi_metric tpi_metrics[TPI_METRIC_COUNT];

/* The figure of two sets of calls, from each one's. */
#define TPI_METRIC_JOIN(metric, a, b)                                                              \
    (tpi_metrics[metric].reduction == TPI_TOTAL ? (a) + (b) : (a) > (b) ? (a) : (b))

#endif
