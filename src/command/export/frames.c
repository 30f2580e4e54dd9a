#include "command/export/frames.h"

#include "core/analysis/functions.h"

static void add_leaves(tpi_frame *frame, tpi_functions list, double ranks) {
    frame->leaves = list;
    frame->weight = ranks * tpi_functions_fit(&list, frame->seconds / ranks);
    frame->seconds = tpi_figure(frame->seconds - frame->weight * tpi_functions_seconds(&list));
    frame->cpu_seconds = 0;
}

tpi_frame *tpi_frames_of(tpi_pool *pool, const tpi_profile *profile,
                         const tpi_report_options *options, bool has_leaves) {
    tpi_frame *frames = TPI_NEW(pool, tpi_frame, profile->timer_count + 1);
    double ranks = (double)TPI_MAX(profile->meta.ranks, 1U);
    if (!frames)
        return NULL;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        tpi_frame above = timer->parent == TPI_NONE ? (tpi_frame){0} : frames[timer->parent];
        bool is_last = options->depth == above.depth + 1;
        frames[i] = (tpi_frame){
            .depth = above.depth + 1,
            .seconds = tpi_all_threads(timer, TPI_EXCLUSIVE),
            .cpu_seconds = ranks * tpi_functions_seconds(&timer->functions),
            .chosen = above.chosen || tpi_name_matches(timer->name, options->filter),
            .is_estimate = (is_last ? timer->error_seconds : timer->exclusive_error_seconds) > 0};
        if (has_leaves && (!options->depth || frames[i].depth < options->depth))
            add_leaves(&frames[i], timer->functions, ranks);
    }
    for (size_t i = 0; profile->meta.partial && i < profile->timer_count; i++)
        frames[i].chosen &= profile->timers[i].exclusive.measured;
    for (size_t i = profile->timer_count; options->depth && i-- > 0;) {
        if (frames[i].depth > options->depth) {
            frames[profile->timers[i].parent].seconds += frames[i].seconds;
            frames[profile->timers[i].parent].cpu_seconds += frames[i].cpu_seconds;
            frames[i].chosen = false;
        }
    }
    if (has_leaves && tpi_name_matches("", options->filter))
        frames[profile->timer_count] = (tpi_frame){
            .chosen = true, .leaves = tpi_functions_untimed(pool, profile), .weight = ranks};
    return frames;
}
