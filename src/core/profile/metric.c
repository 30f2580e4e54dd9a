#include "core/profile/metric.h"

#include <stddef.h>

#define ROW(id, ...) [id] = {__VA_ARGS__},
const tpi_metric tpi_metrics[TPI_METRIC_COUNT] = {TPI_METRICS(ROW)};
