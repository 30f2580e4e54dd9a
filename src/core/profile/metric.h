/* The figures that every timer has. Recording, flattening, merging, saving, loading and each format
 * loop over this table, so a new metric is a row here and its reader in metric.c. */
#ifndef TPI_PROFILE_METRIC_H
#define TPI_PROFILE_METRIC_H

#include "base/usage.h"

typedef enum tpi_unit { TPI_SECONDS, TPI_BYTES, TPI_NUMBER, TPI_PER_CENT, TPI_RATIO } tpi_unit;

/* How several calls make one figure. Threads and ranks then make a spread of those. */
typedef enum tpi_reduction {
    TPI_TOTAL,  /* of the reader's growth in each call */
    TPI_HIGHEST /* reading at the end of a call */
} tpi_reduction;

/* ROW(id, key, heading, unit, reduction, nests, reader). A new row goes last. */
#define TPI_METRICS(ROW)                                                                           \
    ROW(TPI_INCLUSIVE, "inclusive", "inclusive", TPI_SECONDS, TPI_TOTAL, true, NULL)               \
    ROW(TPI_EXCLUSIVE, "exclusive", "exclusive", TPI_SECONDS, TPI_TOTAL, false, NULL)              \
    ROW(TPI_CPU, "cpu_seconds", "CPU", TPI_SECONDS, TPI_TOTAL, true, read_cpu)                     \
    ROW(TPI_SYSTEM, "system_seconds", "system", TPI_SECONDS, TPI_TOTAL, true, read_system)         \
    ROW(TPI_FAULTS, "page_faults", "page faults", TPI_NUMBER, TPI_TOTAL, true, read_faults)        \
    ROW(TPI_GROWTH, "resident_growth_bytes", "growth", TPI_BYTES, TPI_TOTAL, true, read_resident)  \
    ROW(TPI_IO_BYTES, "io_bytes", "I/O", TPI_BYTES, TPI_TOTAL, true, read_io)                      \
    ROW(TPI_MEASURED, "measured_seconds", "measured", TPI_SECONDS, TPI_TOTAL, true, NULL)          \
    ROW(TPI_SYNCHRONIZED, "synchronized_seconds", "synchronized", TPI_SECONDS, TPI_TOTAL, true,    \
        NULL)                                                                                      \
    ROW(TPI_SYNCHRONIZED_OWN, "synchronized_exclusive_seconds", "synchronized excl.", TPI_SECONDS, \
        TPI_TOTAL, false, NULL)

#define TPI_METRIC_ID(id, ...) id,
enum { TPI_METRICS(TPI_METRIC_ID) TPI_METRIC_COUNT };
/* The two times come from the timer's own clock, and any further row may be absent. Readers cost
 * system calls, so they see only some calls, whose inclusive time is TPI_MEASURED. */
enum { TPI_FIRST_FURTHER = TPI_EXCLUSIVE + 1 };

/* These two are the timer's times in the synchronized steps, scaled to all of its calls. */
enum { TPI_SYNCHRONIZED_METRICS = 1 << TPI_SYNCHRONIZED | 1 << TPI_SYNCHRONIZED_OWN };

static inline bool tpi_is_synchronized_metric(int metric) {
    return TPI_SYNCHRONIZED_METRICS >> metric & 1;
}

/* What the readers of one moment share, so that a system call serves several rows. */
typedef struct tpi_readout {
    bool of_process; /* in a plain run; else of the calling thread */
    bool has_kernel_work;
    tpi_kernel_work kernel_work;
} tpi_readout;

typedef struct tpi_metric {
    const char *key, *heading;
    tpi_unit unit;
    tpi_reduction reduction;
    bool nests; /* it includes the timer's children; else their totals are taken out */
    /* The nanoseconds, bytes or count so far; negative if that cannot be read. It must be safe in a
     * signal handler, and leave errno alone. */
    int64_t (*read)(tpi_readout *shared);
} tpi_metric;

extern const tpi_metric tpi_metrics[TPI_METRIC_COUNT];

/* Runs every reader. A row that has none gets a negative value. */
void tpi_metrics_read(bool of_process, int64_t values[TPI_METRIC_COUNT]);

/* A reader's value in the unit of its row. */
static inline double tpi_metric_value(int metric, double reading) {
    return tpi_metrics[metric].unit == TPI_SECONDS ? reading * 1e-9 : reading;
}

/* The figure of two sets of calls, from each one's. */
#define TPI_METRIC_JOIN(metric, a, b)                                                              \
    (tpi_metrics[metric].reduction == TPI_TOTAL ? (a) + (b) : (a) > (b) ? (a) : (b))

#endif
