/* The verdict's sentence on memory: how far the peak moved, and who holds the difference. */
#include "base/text.h"
#include "command/diff/comparison.h"
#include "core/analysis/units.h"

#include <math.h>
#include <string.h>

/* Resident memory differs by some pages between two runs of one program. */
#define LEAST_BYTES (4.0 * (1 << 20))
#define LEAST_SHARE 0.1
/* A part is named if it has this share of the change. */
#define MUCH (1.0 / 3)

#define BYTES_WORDS(bytes) (tpi_trimmed(tpi_cell_in(TPI_BYTES, fabs(bytes))).text)

static bool is_notable(const tpi_change *peak) {
    return tpi_has_both(peak) && !tpi_is_within_bounds(peak) &&
           fabs(peak->by) >= fmax(LEAST_BYTES, LEAST_SHARE * peak->sides[TPI_BEFORE]);
}

/* The process, or else an arena, which may be on a device. A log or a subtree has only sites. */
static const tpi_memory_change *subject_of(const tpi_comparison *c) {
    const tpi_memory_change *arena = NULL, *site = NULL;
    bool has_wholes = false;
    for (size_t i = c->memory_count; i--;) {
        const tpi_memory_change *row = &c->memory[i];
        has_wholes |= !row->name;
        if (!is_notable(&row->peak))
            continue;
        if (!row->arena)
            return row;
        if (!row->name)
            arena = row;
        else if (!tpi_is_reserver(row->name))
            site = row;
    }
    return has_wholes ? arena : site;
}

static const tpi_memory_change *arena_behind(const tpi_comparison *c, double by) {
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *row = &c->memory[i];
        if (row->arena && !row->name && tpi_has_both(&row->peak) && row->peak.by / by >= MUCH)
            return row;
    }
    return NULL;
}

/* A site's own peak may be at another moment than its arena's. */
static double held_change(const tpi_memory_change *row) {
    double held[TPI_SIDES];
    for (int side = 0; side < TPI_SIDES; side++)
        held[side] = tpi_figure(row->sites[side] && row->sites[side]->at_peak_bytes.measured
                                    ? row->sites[side]->at_peak_bytes.max
                                    : row->peak.sides[side]);
    return held[TPI_AFTER] - held[TPI_BEFORE];
}

static const tpi_memory_change *site_behind(const tpi_comparison *c,
                                            const tpi_memory_change *arena) {
    const tpi_memory_change *best = NULL;
    double most = MUCH;
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *row = &c->memory[i];
        double share = held_change(row) / arena->peak.by;
        if (row->name && strcmp(row->arena, arena->arena) == 0 && share >= most) {
            best = row;
            most = share;
        }
    }
    return best;
}

static void put_change(tpi_text *text, double bytes) {
    tpi_printf(text, "%c%s", bytes > 0 ? '+' : '-', BYTES_WORDS(bytes));
}

static void put_callers(tpi_comparison *c, tpi_text *text, const tpi_memory_change *site) {
    tpi_function_changes callers =
        tpi_largest_functions(tpi_callers_of(c, site->sites), held_change(site));
    for (size_t i = 0; i < callers.count; i++) {
        tpi_put(text, i ? ", " : " By caller: ");
        put_change(text, callers.rows[i].change.by);
        tpi_put(text, " in ");
        tpi_put_function(text, &callers.rows[i]);
    }
    tpi_put(text, callers.count ? "." : "");
}

const char *tpi_memory_verdict(tpi_comparison *c) {
    const tpi_memory_change *subject = subject_of(c);
    if (!subject)
        return "";
    const tpi_memory_change *arena = subject->arena ? subject : arena_behind(c, subject->peak.by);
    const tpi_memory_change *site = subject->name ? subject : arena ? site_behind(c, arena) : NULL;
    tpi_text text = {0};
    tpi_put(&text, subject->arena ? "The peak of " : "Peak memory");
    if (subject->arena)
        tpi_put_memory_name(&text, c, subject);
    tpi_printf(&text, " %s from %s to %s.", subject->peak.by > 0 ? "grew" : "fell",
               BYTES_WORDS(subject->peak.sides[TPI_BEFORE]),
               BYTES_WORDS(subject->peak.sides[TPI_AFTER]));
    const tpi_memory_change *part = site ? site : arena;
    if (part && part != subject) {
        tpi_put(&text, " The largest change is ");
        put_change(&text, site ? held_change(site) : part->peak.by);
        tpi_put(&text, " in ");
        tpi_put_memory_name(&text, c, part);
        tpi_put(&text, ".");
    }
    if (site)
        put_callers(c, &text, site);
    const char *sentence = tpi_pool_string(&c->pool, tpi_text_string(&text));
    c->pool.failed |= text.failed;
    tpi_text_release(&text);
    return sentence;
}
