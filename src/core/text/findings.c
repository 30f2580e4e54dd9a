/* What a report opens with: the efficiency, the findings and the time of a step. */
#include "base/escape.h"
#include "core/analysis/synchronized.h"
#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

static void put_rank_efficiency(tpi_text *line, const tpi_profile *profile) {
    const tpi_efficiency *efficiency = &profile->efficiency;
    if (profile->meta.ranks < 2 || efficiency->parallel <= 0)
        return;
    tpi_printf(line, "Parallel efficiency %.0f %%", tpi_share(efficiency->parallel, 1));
    if (efficiency->load_balance > 0)
        tpi_printf(line, " = load balance %.0f %% x communication %.0f %%",
                   tpi_share(efficiency->load_balance, 1), tpi_share(efficiency->communication, 1));
    else if (profile->meta.work_seconds.measured)
        tpi_put(line, ". The long steps were too rare to tell imbalance from communication: mark "
                      "steps that are more alike");
    tpi_put(line, ".");
}

/* It shares a line only if it then stays whole. */
static void write_rank_efficiency(tpi_page *page) {
    char buffer[2 * TPI_REPORT_COLUMNS];
    tpi_text words = tpi_text_in(buffer, sizeof buffer);
    put_rank_efficiency(&words, page->analysis->whole);
    size_t taken = tpi_text_width(tpi_text_string(&page->sentence));
    if (taken && taken + words.length >= TPI_REPORT_COLUMNS)
        tpi_page_say(page, 0);
    if (page->sentence.length || words.length)
        tpi_page_print(page, "%s%s", page->sentence.length && words.length ? " " : "",
                       tpi_text_string(&words));
}

void tpi_write_efficiency(tpi_page *page) {
    const tpi_thread_efficiency *threads = &page->analysis->whole->efficiency.threads;
    write_rank_efficiency(page);
    if (threads->parallel > 0)
        tpi_page_print(page,
                       "OpenMP efficiency %.0f %% = serialization %.0f %% x load balance %.0f %% x "
                       "scheduling %.0f %%.",
                       tpi_share(threads->parallel, 1), tpi_share(threads->serialization, 1),
                       tpi_share(threads->load_balance, 1), tpi_share(threads->scheduling, 1));
}

void tpi_write_findings(tpi_page *page) {
    const tpi_profile *part = &page->analysis->part;
    size_t shown = page->analysis->options.threshold > 0
                       ? TPI_MIN(part->finding_count, (size_t)TPI_FINDINGS_SHOWN)
                       : part->finding_count;
    for (size_t i = 0; i < shown; i++) {
        const tpi_finding *finding = &part->findings[i];
        tpi_put(page->out, i ? "" : "\n");
        tpi_printf(&page->sentence, "%zu. ", i + 1);
        tpi_put_printable(&page->sentence, finding->text);
        /* Its words are the same on all ranks, so that they merge. */
        if (strcmp(finding->kind, TPI_NESTING) == 0 && finding->rank >= 0 && page->meta->ranks > 1)
            tpi_printf(&page->sentence, " Seen on rank %d.", finding->rank);
        tpi_page_say(page, 3);
    }
    if (shown < part->finding_count)
        tpi_page_print(page, "The saved profile has %zu more findings.",
                       part->finding_count - shown);
}

void tpi_write_steps(tpi_page *page) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t top = TPI_COUNT(bars) - 1;
    tpi_step_figures steps = tpi_analyse_steps(page->analysis->whole);
    if (!steps.count)
        return;
    tpi_printf(page->out, "\nStep time  %s ", tpi_trimmed(tpi_time_cell(steps.seconds[0])).text);
    for (size_t i = 0; i < steps.count; i++)
        tpi_put(page->out, bars[(size_t)(steps.shares[i] / 100 * (double)top + 0.5)]);
    tpi_printf(page->out, " %s\n", tpi_trimmed(tpi_time_cell(steps.seconds[steps.count - 1])).text);
}

void tpi_write_synchronization(tpi_page *page) {
    tpi_put_synchronization(&page->sentence, page->analysis->whole);
    if (!page->sentence.length)
        return;
    tpi_put(page->out, "\n");
    tpi_page_say(page, 0);
}
