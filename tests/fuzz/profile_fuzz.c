/* Whatever the loader accepts must be written in every format, within 100 columns, must read back
 * to the same report, and must merge with itself. */
#include "command/export/export.h"
#include "command/html/html.h"
#include "command/load/load.h"
#include "core/profile/merge.h"
#include "core/profile/save.h"
#include "core/text/report.h"
#include "core/text/width.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool truth) {
    if (!truth)
        abort();
}

static void check_widths(tpi_text *text) {
    for (char *line = text->data, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        require(tpi_text_width(line) <= TPI_REPORT_COLUMNS);
        *end = '\n';
    }
}

static void write_other_formats(const tpi_profile *profile, const tpi_report_options *options) {
    tpi_text text = {0};
    require(tpi_report_text(profile, options, &text) && tpi_report_status(profile, &text));
    tpi_report_folded(profile, options, true, &text);
    tpi_report_html(profile, &text);
    tpi_report_hatchet(profile, &profile->functions, &text);
    for (int table = TPI_CSV_TIMERS; table <= TPI_CSV_FUNCTIONS; table++)
        tpi_report_csv(profile, table, options->sort, &text);
    require(!text.failed && !memchr(text.data, '\033', text.length));
    tpi_report_pprof(profile, options, &text);
    require(!text.failed);
    tpi_text_release(&text);
}

static tp_status load(const void *data, size_t size, tpi_profile *out) {
    FILE *file = fmemopen((void *)data, size, "r");
    tp_status status = tpi_profile_load(file, "input", out);
    fclose(file);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tpi_profile profile, copy;
    if (load(data, size, &profile) != TP_OK)
        return 0;
    const tpi_report_options tree = {.tree = true, .threshold = (double)(size % 3)};
    const tpi_report_options part = {.tree = true,
                                     .amrex = true,
                                     .threshold = 5,
                                     .sort = size % 4,
                                     .filter = size % 5 ? NULL : "s",
                                     .depth = size % 7};
    tpi_text saved = {0}, first = {0}, second = {0};
    require(tpi_report_text(&profile, &tree, &first) && tpi_profile_save(&profile, &saved));
    check_widths(&first);
    require(load(saved.data, saved.length, &copy) == TP_OK);
    require(tpi_report_text(&copy, &tree, &second) && strcmp(first.data, second.data) == 0);
    write_other_formats(&profile, &part);
    require(tpi_profile_merge(&copy, &profile));
    write_other_formats(&copy, &part);
    tpi_text_release(&saved);
    tpi_text_release(&first);
    tpi_text_release(&second);
    tpi_profile_release(&profile);
    tpi_profile_release(&copy);
    return 0;
}
