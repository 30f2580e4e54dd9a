/* A cell of CSV (RFC 4180) that holds text. Both add the comma after it. */
#ifndef TPI_EXPORT_CELL_H
#define TPI_EXPORT_CELL_H

#include "base/text.h"

void tpi_csv_put(tpi_text *out, const char *printable);
/* Any bytes. */
void tpi_csv_put_name(tpi_text *out, const char *name);

#endif
