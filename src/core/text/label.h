/* Shortening a row's name so that it still says what it is. Safe in a signal handler. */
#ifndef TPI_TEXT_LABEL_H
#define TPI_TEXT_LABEL_H

#include "base/text.h"

/* As tpi_put_name, but a chain loses its inner names first, and a C++ name the end of its scope. */
void tpi_put_label(tpi_text *out, const char *name, size_t columns);

#endif
