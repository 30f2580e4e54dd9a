/* A series' columns, and the checks that let the analysis trust all of it. */
#ifndef TPI_LOAD_TRACKS_H
#define TPI_LOAD_TRACKS_H

#include "command/load/fields.h"

/* After the schema's lists. A series that does not fit together is left out, with a warning. */
bool tpi_load_series(tpi_loader *loader, const json_t *root);

#endif
