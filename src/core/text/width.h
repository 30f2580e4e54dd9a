/* Fitting text into a terminal's columns, without the locale. Safe in a signal handler. */
#ifndef TPI_TEXT_WIDTH_H
#define TPI_TEXT_WIDTH_H

#include "base/text.h"

enum { TPI_REPORT_COLUMNS = 100 };

#define TPI_ELLIPSIS "…"

/* Of printable text: East Asian characters take two columns, and combining marks none. */
size_t tpi_text_width(const char *printable);

/* Any name, made printable. If it is wider than `columns` (at least 2), it loses its middle. */
void tpi_put_name(tpi_text *out, const char *name, size_t columns);

/* Printable text as whole lines, broken at blanks. Lines after the first are indented. */
void tpi_put_wrapped(tpi_text *out, const char *printable, size_t indent);

#endif
