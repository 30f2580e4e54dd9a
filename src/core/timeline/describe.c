/* What a timeline covers, in words. Spans and steps are separate figures: a reader who is told of
 * "1 iteration" takes it for one time step. */
#include "core/timeline/timeline.h"

static void put_count(tpi_text *text, uint64_t count, const char *thing) {
    tpi_printf(text, "%llu %s%s", (unsigned long long)count, thing, count == 1 ? "" : "s");
}

static void put_window(const tpi_trace_totals *totals, tpi_text *text) {
    tpi_step_window window = totals->window;
    if (totals->steps_of_run >= window.last)
        return;
    tpi_printf(text, "; the run never reached %strace_steps = %ld %ld: it made ",
               totals->steps_of_run >= TPI_MAX(window.first, 1) ? "the end of " : "", window.first,
               window.last);
    put_count(text, (uint64_t)totals->steps_of_run, "call");
    tpi_put(text, " of tp_step");
}

static void put_loss(tpi_text *text, uint64_t count, const char *why) {
    if (!count)
        return;
    tpi_put(text, "; ");
    put_count(text, count, "event");
    tpi_printf(text, " dropped %s", why);
}

void tpi_trace_describe(const tpi_trace_totals *totals, tpi_text *text) {
    put_count(text, totals->whole_spans, "whole CPU span");
    if (totals->clipped_spans)
        tpi_printf(text, " and %llu clipped,", (unsigned long long)totals->clipped_spans);
    if (totals->threads) {
        tpi_put(text, " on ");
        put_count(text, totals->threads, "thread");
    }
    tpi_put(text, "; ");
    put_count(text, totals->steps, "step");
    if (totals->steps == 1)
        tpi_printf(text, " (number %ld)", totals->first_step);
    else if (totals->steps)
        tpi_printf(text, " (%ld to %ld)", totals->first_step, totals->last_step);
    put_window(totals, text);
    put_loss(text, totals->dropped, "(raise tiny_profiler.trace_memory, or narrow trace_steps)");
    put_loss(text, totals->unwritten, "for lack of time after the signal");
}
