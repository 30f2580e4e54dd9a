#include "command/export/folded.h"

#include "base/escape.h"
#include "core/analysis/figure.h"
#include "core/analysis/outline.h"

#include <string.h>

typedef struct frame {
    size_t depth;
    double seconds;
    bool chosen;
    size_t stack_bytes; /* up to the end of its name */
} frame;

typedef struct folder {
    const tpi_timer *timers;
    frame *frames;
    tpi_text stack, name;
    tpi_text *out;
} folder;

/* A semicolon would start a frame, and a number after the last blank would be read as a count. */
static void put_frame(folder *f, const char *name) {
    tpi_text_cut(&f->name, 0);
    tpi_put_printable(&f->name, *name ? name : "(unnamed)");
    const char *text = tpi_text_string(&f->name), *blank = strrchr(text, ' ');
    if (blank && blank[1 + strspn(blank + 1, "0123456789.")])
        blank = NULL;
    for (const char *at = text; *at; at++) {
        if (*at == ';' || at == blank)
            tpi_printf(&f->stack, "\\x%02x", (unsigned)*at);
        else
            tpi_put_bytes(&f->stack, at, 1);
    }
}

static void put_stack(folder *f, size_t timer, const tpi_indent *indent) {
    frame *top = &f->frames[timer];
    tpi_text_cut(&f->stack, indent->depth ? f->frames[f->timers[timer].parent].stack_bytes : 0);
    tpi_put(&f->stack, indent->depth ? ";" : "");
    put_frame(f, f->timers[timer].name);
    top->stack_bytes = f->stack.length;
    if (top->chosen && top->seconds >= 1e-9)
        tpi_printf(f->out, "%s %.0f\n", tpi_text_string(&f->stack), top->seconds * 1e9);
}

static void weigh(const tpi_profile *profile, const tpi_report_options *options, frame *frames) {
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        frame above = timer->parent == TPI_NONE ? (frame){0} : frames[timer->parent];
        frames[i] = (frame){above.depth + 1, tpi_all_threads(timer, TPI_EXCLUSIVE),
                            above.chosen || tpi_name_matches(timer->name, options->filter), 0};
    }
    for (size_t i = profile->timer_count; options->depth && i-- > 0;) {
        if (frames[i].depth > options->depth) {
            frames[profile->timers[i].parent].seconds += frames[i].seconds;
            frames[i].chosen = false;
        }
    }
}

bool tpi_report_folded(const tpi_profile *profile, const tpi_report_options *options,
                       tpi_text *out) {
    tpi_pool scratch = {0};
    folder f = {profile->timers, TPI_NEW(&scratch, frame, profile->timer_count), .out = out};
    tpi_branch *branches =
        tpi_timer_branches(&scratch, f.timers, profile->timer_count, false, options->sort);
    tpi_outline outline = tpi_outline_of(&scratch, branches, profile->timer_count, 0, 0);
    if (f.frames)
        weigh(profile, options, f.frames);
    for (size_t i = 0; f.frames && i < outline.count; i++)
        put_stack(&f, *outline.places[i].branches, &outline.places[i].indent);
    bool whole = !scratch.failed && !f.stack.failed && !f.name.failed;
    tpi_text_release(&f.stack);
    tpi_text_release(&f.name);
    tpi_pool_release(&scratch);
    return whole && !out->failed;
}
