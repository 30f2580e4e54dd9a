/* Reaching the standard error that the command started with, whatever has become of descriptor 2.
 * The top process keeps a copy. All of it is safe in a signal handler. */
#ifndef TPI_PRELOAD_ERROR_COPY_H
#define TPI_PRELOAD_ERROR_COPY_H

#include "base/family.h"

/* Makes the copy, or takes over that of the program which this process was before. */
void tpi_error_copy_keep(tpi_family *family);
void tpi_error_copy_drop(tpi_family *family);
/* Whether the next exec leaves the copy open. */
void tpi_error_copy_pass_on(const tpi_family *family, bool passes);
/* A descriptor that is open on that very file, or -1. */
int tpi_error_stream(tpi_family *family);

#endif
