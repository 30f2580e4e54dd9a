/* Which line of source an address came from. */
#ifndef TPI_SYMBOLS_LINES_H
#define TPI_SYMBOLS_LINES_H

#include "addons/symbols/binary.h"

/* "hydro.f90:120", or "". Code inlined from a system header has the line that called it. It is
 * valid until the next call. */
const char *tpi_line_at(tpi_binary *binary, uint64_t address);

#endif
