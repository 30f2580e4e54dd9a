/* Redrawing a terminal. It changes no mode, hides no cursor and takes no second screen, so there is
 * nothing to put back, however the process ends. */
#ifndef TPI_WATCH_SCREEN_H
#define TPI_WATCH_SCREEN_H

#include "base/text.h"

/* Puts `lines` in place of all that the screen shows, and the cursor below them. Lines that do not
 * fit in `rows` are left out; with 0, none are. */
void tpi_put_redrawn(tpi_text *out, const char *lines, size_t rows, size_t columns);

#endif
