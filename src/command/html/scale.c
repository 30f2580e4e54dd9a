#include "command/html/scale.h"

#include "command/html/html.h"

void tpi_study_html(const tpi_study *study, tpi_text *out) {
    tpi_html_head(out);
    tpi_study_json(study, out);
    tpi_html_tail(out);
}
