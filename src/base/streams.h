/* Sharing the standard streams with the program. */
#ifndef TPI_BASE_STREAMS_H
#define TPI_BASE_STREAMS_H

#include <stdbool.h>
#include <stddef.h>

/* Flushes stdout, and with `all` the buffers of C++ and Fortran too. std::cout's has no lock, so
 * only the thread that prints should ask for that. A stream that stays locked is passed over. */
void tpi_streams_flush(bool all);

/* Writes to descriptor 1 or 2, and gives 0 or an errno value. If the program has closed that
 * stream, the number may be a data file's by now, which gets nothing. Safe in a signal handler. */
int tpi_streams_write(int descriptor, const char *text, size_t bytes);

#endif
