/* pprof's profile.proto. It needs only two of protobuf's wire types: a number, and counted bytes.
 */
#include "base/escape.h"
#include "command/export/export.h"
#include "command/export/frames.h"
#include "core/analysis/figure.h"

/* The fields of a profile. In its messages, those that we fill are numbered 1, 2 and so on. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, START = 9, DURATION };
enum { COMMENT = 13 };
enum { LOCATION_LINE = 4, MAPPING_HAS_FUNCTIONS = 7 };

/* The string table starts with these. The names follow, and a name's place is also its id. */
enum { NOTHING, CALLS, COUNT, TIME, NANOSECONDS, ESTIMATED, YES, NOTE, FIRST_NAME };
static const char *const words[] = {"",          "calls", "count", "time", "nanoseconds",
                                    "estimated", "yes"};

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

/* A name is one function, whoever called it. Gives each timer's. */
static size_t *put_functions(const tpi_profile *profile, tpi_pool *scratch, tpi_text *out,
                             tpi_text *part) {
    size_t *ids = TPI_NEW(scratch, size_t, profile->timer_count), next = FIRST_NAME;
    tpi_index names = {0};
    for (size_t i = 0; ids && i < profile->timer_count; i++) {
        const char *name = profile->timers[i].name;
        ids[i] = tpi_index_add(&names, 0, name, next);
        scratch->failed |= ids[i] == TPI_NONE;
        if (ids[i] != next)
            continue;
        tpi_put_printable(part, *name ? name : "(unnamed)");
        put_part(out, STRING, part);
        put_pair(out, FUNCTION, next, next);
        put_field(part, 1, next);
        put_field(part, 2, 1);
        put_pair(part, LOCATION_LINE, next++, 0);
        put_part(out, LOCATION, part);
    }
    tpi_index_release(&names);
    return ids;
}

static void put_opening(const tpi_meta *meta, tpi_text *out, tpi_text *part) {
    for (size_t i = 0; i < TPI_COUNT(words); i++) {
        tpi_put(part, words[i]);
        put_part(out, STRING, part);
    }
    tpi_put_printable(part, meta->note);
    put_part(out, STRING, part);
    if (*meta->note)
        put_field(out, COMMENT, NOTE);
    put_pair(out, SAMPLE_TYPE, CALLS, COUNT);
    put_pair(out, SAMPLE_TYPE, TIME, NANOSECONDS); /* the last is shown first */
    put_field(part, 1, 1);
    put_field(part, MAPPING_HAS_FUNCTIONS, true); /* or pprof looks for a binary */
    put_part(out, MAPPING, part);
    put_field(out, START, nanoseconds((double)meta->start_time));
    put_field(out, DURATION, nanoseconds(meta->seconds.max));
}

bool tpi_report_pprof(const tpi_profile *profile, const tpi_report_options *options,
                      tpi_text *out) {
    tpi_pool scratch = {0};
    tpi_text part = {0};
    put_opening(&profile->meta, out, &part);
    const size_t *ids = put_functions(profile, &scratch, out, &part);
    const tpi_frame *frames = tpi_frames_of(&scratch, profile, options);
    bool has_estimates = false;
    for (size_t i = 0; ids && frames && i < profile->timer_count; i++) {
        if (!frames[i].chosen)
            continue;
        for (size_t at = i; at != TPI_NONE; at = profile->timers[at].parent)
            put_field(&part, 1, ids[at]);
        put_field(&part, 2, TPI_MIN(profile->timers[i].calls, (uint64_t)INT64_MAX));
        put_field(&part, 2, nanoseconds(frames[i].seconds));
        if (frames[i].is_estimate)
            put_pair(&part, 3, ESTIMATED, YES);
        has_estimates |= frames[i].is_estimate;
        put_part(out, SAMPLE, &part);
    }
    out->failed |= scratch.failed;
    tpi_text_release(&part);
    tpi_pool_release(&scratch);
    return has_estimates;
}
