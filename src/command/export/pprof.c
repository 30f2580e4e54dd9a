/* pprof's profile.proto. It needs only two of protobuf's wire types: a number, and counted bytes.
 */
#include "base/escape.h"
#include "command/export/export.h"
#include "command/export/frames.h"
#include "core/analysis/figure.h"

#include <stdlib.h>
#include <string.h>

/* The fields of a profile. In its messages, those that we fill are numbered 1, 2 and so on. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, START = 9, DURATION };
enum { COMMENT = 13 };
enum { LOCATION_LINE = 4, FUNCTION_FILE = 4, MAPPING_HAS_FUNCTIONS = 7 };

/* The string table starts with these. The names follow, and a name's place is also its id. */
enum { NOTHING, CALLS, COUNT, TIME, NANOSECONDS, ESTIMATED, YES, CPU, NOTE, FIRST_NAME };
static const char *const words[] = {"",          "calls", "count", "time", "nanoseconds",
                                    "estimated", "yes",   "cpu"};

static void put_number(tpi_text *out, uint64_t number) {
    do {
        char byte = (char)((number & 0x7F) | (number > 0x7F ? 0x80 : 0));
        tpi_put_bytes(out, &byte, 1);
    } while (number >>= 7);
}

static void put_field(tpi_text *out, unsigned field, uint64_t number) {
    put_number(out, field << 3);
    put_number(out, number);
}

/* Empties `part`. */
static void put_part(tpi_text *out, unsigned field, tpi_text *part) {
    put_number(out, field << 3 | 2);
    put_number(out, part->length);
    tpi_put_bytes(out, tpi_text_string(part), part->length);
    out->failed |= part->failed;
    tpi_text_cut(part, 0);
}

static void put_pair(tpi_text *out, unsigned field, uint64_t first, uint64_t second) {
    char bytes[32];
    tpi_text pair = tpi_text_in(bytes, sizeof bytes);
    put_field(&pair, 1, first);
    put_field(&pair, 2, second);
    put_part(out, field, &pair);
}

static uint64_t nanoseconds(double seconds) {
    return (uint64_t)TPI_MIN(tpi_figure(seconds) * 1e9 + 0.5, 0x1p62);
}

typedef struct pprof_writer {
    const tpi_profile *profile;
    tpi_text *out, part;
    tpi_index ids; /* a name's scope is the id of its source */
    size_t next_id, *timer_ids;
    bool has_samples;
} pprof_writer;

/* Gives whether `*id` is new. The caller then adds its string. */
static bool take_id(pprof_writer *w, size_t scope, const char *text, size_t *id) {
    *id = tpi_index_add(&w->ids, scope, text, w->next_id);
    w->out->failed |= *id == TPI_NONE;
    return *id == w->next_id && w->next_id++;
}

/* Of "hydro.f90:120", the file is the string. */
static size_t put_source(pprof_writer *w, const char *source, uint64_t *line) {
    const char *colon = strrchr(source, ':');
    size_t id = NOTHING;
    *line = colon ? strtoull(colon + 1, NULL, 10) & INT32_MAX : 0;
    if (*line && take_id(w, TPI_NONE, source, &id)) {
        tpi_put_printable(&w->part, source);
        tpi_text_cut(&w->part, w->part.length - TPI_MIN(strlen(colon), w->part.length));
        put_part(w->out, STRING, &w->part);
    }
    return id;
}

/* A name is one function, whoever called it. Gives its location. */
static size_t put_function(pprof_writer *w, const char *name, const char *source) {
    uint64_t line = 0;
    size_t file = put_source(w, source, &line), id = 0;
    if (!take_id(w, file, name, &id))
        return id;
    tpi_put_printable(&w->part, *name ? name : "(unnamed)");
    put_part(w->out, STRING, &w->part);
    put_field(&w->part, 1, id);
    put_field(&w->part, 2, id);
    put_field(&w->part, FUNCTION_FILE, file);
    put_part(w->out, FUNCTION, &w->part);
    put_field(&w->part, 1, id);
    put_field(&w->part, 2, 1);
    put_pair(&w->part, LOCATION_LINE, id, line);
    put_part(w->out, LOCATION, &w->part);
    return id;
}

static void put_opening(pprof_writer *w) {
    for (size_t i = 0; i < TPI_COUNT(words); i++) {
        tpi_put(&w->part, words[i]);
        put_part(w->out, STRING, &w->part);
    }
    tpi_put_printable(&w->part, w->profile->meta.note);
    put_part(w->out, STRING, &w->part);
    if (*w->profile->meta.note)
        put_field(w->out, COMMENT, NOTE);
    put_pair(w->out, SAMPLE_TYPE, CALLS, COUNT);
    if (w->has_samples)
        put_pair(w->out, SAMPLE_TYPE, CPU, NANOSECONDS);
    put_pair(w->out, SAMPLE_TYPE, TIME, NANOSECONDS); /* the last is shown first */
    put_field(&w->part, 1, 1);
    put_field(&w->part, MAPPING_HAS_FUNCTIONS, true); /* or pprof looks for a binary */
    put_part(w->out, MAPPING, &w->part);
    put_field(w->out, START, nanoseconds((double)w->profile->meta.start_time));
    put_field(w->out, DURATION, nanoseconds(w->profile->meta.seconds.max));
}

/* Ends the sample that `part` may have begun with a leaf. */
static void put_sample(pprof_writer *w, size_t timer, uint64_t calls, const tpi_frame *frame) {
    for (size_t at = timer; at != TPI_NONE; at = w->profile->timers[at].parent)
        put_field(&w->part, 1, w->timer_ids[at]);
    put_field(&w->part, 2, TPI_MIN(calls, (uint64_t)INT64_MAX));
    if (w->has_samples)
        put_field(&w->part, 2, nanoseconds(frame->cpu_seconds));
    put_field(&w->part, 2, nanoseconds(frame->seconds));
    if (frame->is_estimate)
        put_pair(&w->part, 3, ESTIMATED, YES);
    put_part(w->out, SAMPLE, &w->part);
}

static void put_leaves(pprof_writer *w, size_t timer, const tpi_frame *frame) {
    for (size_t i = 0; i < frame->leaves.count; i++) {
        const tpi_function *function = &frame->leaves.rows[i];
        double seconds = tpi_figure(function->seconds);
        put_field(&w->part, 1, put_function(w, function->name, function->source));
        put_sample(w, timer, 0,
                   &(tpi_frame){.seconds = seconds * frame->weight,
                                .cpu_seconds = seconds * (double)w->profile->meta.ranks,
                                .is_estimate = frame->is_estimate});
    }
}

bool tpi_report_pprof(const tpi_profile *profile, const tpi_report_options *options,
                      tpi_text *out) {
    tpi_pool scratch = {0};
    size_t count = profile->timer_count;
    pprof_writer w = {profile, out, .next_id = FIRST_NAME,
                      .timer_ids = TPI_NEW(&scratch, size_t, count),
                      .has_samples = profile->functions.count > 0};
    const tpi_frame *frames = tpi_frames_of(&scratch, profile, options, true);
    bool has_estimates = false;
    put_opening(&w);
    for (size_t i = 0; w.timer_ids && frames && i < count; i++) {
        w.timer_ids[i] = put_function(&w, profile->timers[i].name, "");
        if (!frames[i].chosen)
            continue;
        put_sample(&w, i, profile->timers[i].calls, &frames[i]);
        put_leaves(&w, i, &frames[i]);
        has_estimates |= frames[i].is_estimate;
    }
    if (frames)
        put_leaves(&w, TPI_NONE, &frames[count]);
    out->failed |= scratch.failed;
    tpi_index_release(&w.ids);
    tpi_text_release(&w.part);
    tpi_pool_release(&scratch);
    return has_estimates;
}
