#include "command/export/frames.h"

#include "core/analysis/figure.h"

tpi_frame *tpi_frames_of(tpi_pool *pool, const tpi_profile *profile,
                         const tpi_report_options *options) {
    tpi_frame *frames = TPI_NEW(pool, tpi_frame, profile->timer_count);
    if (!frames)
        return NULL;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        tpi_frame above = timer->parent == TPI_NONE ? (tpi_frame){0} : frames[timer->parent];
        frames[i] =
            (tpi_frame){above.depth + 1, tpi_all_threads(timer, TPI_EXCLUSIVE),
                        above.chosen || tpi_name_matches(timer->name, options->filter),
                        (options->depth == above.depth + 1 ? timer->error_seconds
                                                           : timer->exclusive_error_seconds) > 0};
    }
    for (size_t i = 0; profile->meta.partial && i < profile->timer_count; i++)
        frames[i].chosen &= profile->timers[i].exclusive.measured;
    for (size_t i = profile->timer_count; options->depth && i-- > 0;) {
        if (frames[i].depth > options->depth) {
            frames[profile->timers[i].parent].seconds += frames[i].seconds;
            frames[i].chosen = false;
        }
    }
    return frames;
}
