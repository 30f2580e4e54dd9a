/* Fortran's spellings of logicals and numbers, rewritten as the grammar has them. */
#ifndef TPI_PARAMS_FORTRAN_H
#define TPI_PARAMS_FORTRAN_H

#include "core/params/keyset.h"

/* `text` itself if `dialect` changes nothing in it, or else `out`, which may not hold `text`. NULL
 * if memory ran out. The caller holds the set's lock. */
const char *tpi_from_fortran(const tpi_keyset *table, tpi_dialect dialect, const char *text,
                             tpi_text *out);

#endif
