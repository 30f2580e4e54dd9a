#include "command/html/html.h"

#include "command/diff/diff.h"
#include "core/profile/save.h"

/* page_head and page_tail. The JSON between them is inert, because it never holds a '<'. */
#include "page.inc"

bool tpi_report_html(const tpi_profile *profile, tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_head, sizeof page_head);
    bool made = tpi_profile_save(profile, out);
    tpi_put_bytes(out, (const char *)page_tail, sizeof page_tail);
    return made && !out->failed;
}

bool tpi_report_diff_html(const tpi_comparison *comparison, tpi_text *out) {
    tpi_put_bytes(out, (const char *)page_head, sizeof page_head);
    bool made = tpi_report_diff_json(comparison, out);
    tpi_put_bytes(out, (const char *)page_tail, sizeof page_tail);
    return made && !out->failed;
}
