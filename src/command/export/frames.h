/* The timers as the frames of stacks, for the formats that give each stack one weight. */
#ifndef TPI_EXPORT_FRAMES_H
#define TPI_EXPORT_FRAMES_H

#include "core/analysis/select.h"

typedef struct tpi_frame {
    size_t depth;
    double seconds;     /* exclusive, summed over threads and ranks */
    double cpu_seconds; /* sampled, and in none of its leaves */
    bool chosen, is_estimate;
    /* Its functions, if they are shown. Each takes `weight` times its own seconds from `seconds`.
     */
    tpi_functions leaves;
    double weight;
} tpi_frame;

/* One for each timer and a last one for the functions outside them all; or NULL. So that widths
 * stay true, a timer at the options' depth takes its descendants' time, and the filter keeps every
 * stack that passes through a match. */
tpi_frame *tpi_frames_of(tpi_pool *pool, const tpi_profile *profile,
                         const tpi_report_options *options, bool has_leaves);

#endif
