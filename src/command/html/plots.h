/* The page's plots over steps. Only it draws them, so they are derived here and not in the core. */
#ifndef TPI_HTML_PLOTS_H
#define TPI_HTML_PLOTS_H

#include "base/text.h"
#include "core/profile/profile.h"

/* Appends a JSON list of StepPlot (page/data.d.ts). It is empty if there is no series to draw. */
void tpi_put_plots(tpi_text *out, const tpi_profile *profile);

#endif
