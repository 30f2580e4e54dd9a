/* The types that a value is read as or set from. The caller holds the set's lock. */
#ifndef TPI_PARAMS_VALUE_H
#define TPI_PARAMS_VALUE_H

#include "core/params/evaluate.h"

typedef enum tpi_type { TPI_INT, TPI_LONG, TPI_DOUBLE, TPI_BOOL, TPI_STRING } tpi_type;

size_t tpi_type_bytes(tpi_type type);

/* `index` is below the count, TPI_SCALAR or TPI_JOINED. A failure leaves `out` alone. */
tp_status tpi_read_value(const tp_params *view, tpi_key *entry, size_t index, tpi_type type,
                         void *out);

#endif
