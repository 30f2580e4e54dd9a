/* From a symbol to the name that its author wrote. */
#ifndef TPI_SYMBOLS_READABLE_H
#define TPI_SYMBOLS_READABLE_H

#include <stdbool.h>

enum { TPI_READABLE_BYTES = 256 };

/* C++ loses its parameters and return type, and if it is long its inner template arguments. An
 * OpenMP region, and any other copy or part that a compiler made, has the name of its function. */
void tpi_make_readable(char name[TPI_READABLE_BYTES], const char *symbol);

/* Whether it is an OpenMP region whose symbol does not say which function it is in. */
bool tpi_is_nameless_region(const char *symbol);

#endif
