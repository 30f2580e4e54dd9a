/* The page of a scaling study. Its script is page/scale.js. */
#ifndef TPI_HTML_SCALE_H
#define TPI_HTML_SCALE_H

#include "command/scale/study.h"

void tpi_study_html(const tpi_study *study, tpi_text *out);

#endif
