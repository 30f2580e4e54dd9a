/* Sending on what the program has buffered for standard output, so that our text follows it. */
#ifndef TPI_BASE_STREAMS_H
#define TPI_BASE_STREAMS_H

#include <stdbool.h>

/* Flushes stdout, and with `all` the buffers of C++ and Fortran too. std::cout's has no lock, so
 * only the thread that prints should ask for that. A stream that stays locked is passed over. */
void tpi_streams_flush(bool all);

#endif
