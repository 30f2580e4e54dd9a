/* Reads any bytes as a log. What is read must make a page, and must not differ from itself. */
#include "command/amrex_log/log.h"
#include "command/diff/diff.h"
#include "command/html/html.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tpi_profile profile;
    FILE *file = fmemopen((void *)data, size, "r");
    tp_status status = tpi_log_read(file, "log", &profile);
    fclose(file);
    if (status != TP_OK)
        return 0;
    tpi_text out = {0};
    tpi_comparison comparison;
    const tpi_compare_options options = {
        .runs = {&profile, &profile},
        .names = {"a", "b"},
        .subtree = size % 2 && profile.region_count ? profile.regions[0].name : NULL,
        .gate = !profile.meta.partial};
    if (tpi_compare_runs(&options, &comparison) != TP_OK || comparison.failures)
        abort();
    tpi_report_html(&profile, &out);
    tpi_report_diff_json(&comparison, false, &out);
    tpi_report_diff_text(&comparison, 0, false, &out);
    if (out.failed)
        abort();
    tpi_pool_release(&comparison.pool);
    tpi_text_release(&out);
    tpi_profile_release(&profile);
    return 0;
}
