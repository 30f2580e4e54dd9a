/* Folded stacks, for flame graph tools: "main;step;solve 1870000000". */
#include "base/escape.h"
#include "command/export/export.h"
#include "command/export/frames.h"
#include "core/analysis/figure.h"
#include "core/analysis/outline.h"
#include "core/profile/walk.h"

#include <string.h>

/* A semicolon would start a frame, and a number after the last blank would be read as a count. */
static void put_frame(tpi_text *out, const char *text) {
    const char *blank = strrchr(text, ' ');
    if (blank && blank[1 + strspn(blank + 1, "0123456789.")])
        blank = NULL;
    for (const char *at = text; *at; at++) {
        if (*at == ';' || at == blank)
            tpi_printf(out, "\\x%02x", (unsigned)*at);
        else
            tpi_put_bytes(out, at, 1);
    }
}

static void put_name(tpi_text *out, const char *text, tpi_text *name) {
    tpi_text_cut(name, 0);
    tpi_put_printable(name, *text ? text : "(unnamed)");
    put_frame(out, tpi_text_string(name));
}

static void put_stack(tpi_text *out, const tpi_profile *profile, size_t timer, tpi_text *name) {
    const char *names[TPI_MAX_DEPTH];
    for (size_t i = 0, depth = tpi_profile_path(profile, timer, names); i < depth; i++) {
        tpi_put(out, i ? ";" : "");
        put_name(out, names[i], name);
    }
}

static void put_leaves(tpi_text *out, const tpi_profile *profile, size_t timer,
                       const tpi_frame *frame, tpi_text *name) {
    for (size_t i = 0; frame->chosen && i < frame->leaves.count; i++) {
        double seconds = frame->weight * tpi_figure(frame->leaves.rows[i].seconds);
        if (seconds < 1e-9)
            continue;
        if (timer != TPI_NONE) {
            put_stack(out, profile, timer, name);
            tpi_put(out, ";");
        }
        put_name(out, frame->leaves.rows[i].name, name);
        tpi_printf(out, " %.0f\n", seconds * 1e9);
    }
}

/* An estimate, or an excerpt, is marked by a further stack, which weighs nothing. So no frame
 * changes its name or its width, and the file can be compared with that of an exact run. */
bool tpi_report_folded(const tpi_profile *profile, const tpi_report_options *options,
                       bool has_leaves, tpi_text *out) {
    tpi_pool scratch = {0};
    tpi_text name = {0};
    size_t count = profile->timer_count;
    const tpi_frame *frames = tpi_frames_of(&scratch, profile, options, has_leaves);
    tpi_branch *branches =
        tpi_timer_branches(&scratch, profile->timers, count, false, options->sort);
    tpi_outline outline = tpi_outline_of(&scratch, branches, count, 0, 0);
    bool has_estimates = false;
    for (size_t i = 0; frames && i < outline.count; i++) {
        size_t timer = *outline.places[i].branches;
        if (frames[timer].chosen && frames[timer].seconds >= 1e-9) {
            put_stack(out, profile, timer, &name);
            tpi_printf(out, " %.0f\n", frames[timer].seconds * 1e9);
        }
        put_leaves(out, profile, timer, &frames[timer], &name);
        if (frames[timer].chosen && frames[timer].is_estimate) {
            put_stack(out, profile, timer, &name);
            tpi_put(out, ";(estimated) 0\n");
            has_estimates = true;
        }
    }
    tpi_put(out, profile->meta.partial ? "(partial) 0\n" : "");
    if (frames)
        put_leaves(out, profile, TPI_NONE, &frames[count], &name);
    out->failed |= scratch.failed || name.failed;
    tpi_text_release(&name);
    tpi_pool_release(&scratch);
    return has_estimates;
}
