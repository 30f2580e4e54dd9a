#include "core/profile/metric.h"

#include "base/process.h"

#include <stddef.h>

static int64_t read_cpu(tpi_readout *shared) {
    return shared->of_process ? tpi_process_cpu_nanoseconds() : tpi_thread_cpu_nanoseconds();
}

static tpi_kernel_work kernel_work(tpi_readout *shared) {
    if (!shared->has_kernel_work)
        shared->kernel_work = tpi_usage_in_kernel(shared->of_process);
    shared->has_kernel_work = true;
    return shared->kernel_work;
}

static int64_t read_system(tpi_readout *shared) {
    return kernel_work(shared).nanoseconds;
}

static int64_t read_faults(tpi_readout *shared) {
    return kernel_work(shared).page_faults;
}

static int64_t read_resident(tpi_readout *shared) {
    (void)shared;
    return tpi_usage_resident_bytes();
}

static int64_t read_io(tpi_readout *shared) {
    return tpi_usage_io_bytes(shared->of_process);
}

#define ROW(id, ...) [id] = {__VA_ARGS__},
const tpi_metric tpi_metrics[TPI_METRIC_COUNT] = {TPI_METRICS(ROW)};

/* The CPU time comes first: asking for it brings the system time up to date. */
void tpi_metrics_read(bool of_process, int64_t values[TPI_METRIC_COUNT]) {
    tpi_readout shared = {.of_process = of_process};
    for (int m = 0; m < TPI_METRIC_COUNT; m++)
        values[m] = tpi_metrics[m].read ? tpi_metrics[m].read(&shared) : -1;
}
