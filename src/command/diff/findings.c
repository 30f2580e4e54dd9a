/* Pairs the findings of two runs by their kind and timer, since their words hold figures. */
#include "command/diff/comparison.h"

#include <string.h>

static const char *timer_name(const tpi_profile *run, const tpi_finding *finding) {
    return finding->timer == TPI_NONE ? "" : run->timers[finding->timer].name;
}

static bool is_inside(const tpi_profile *run, size_t timer, const char *name) {
    while (timer != TPI_NONE && strcmp(run->timers[timer].name, name) != 0)
        timer = run->timers[timer].parent;
    return timer != TPI_NONE || !*name;
}

/* A finding names the deepest timer that has half of it, so noise moves it up and down a path. */
static bool is_alike(const tpi_comparison *c, const tpi_finding *before, const tpi_finding *after) {
    const tpi_profile *const *runs = c->options.runs;
    return strcmp(before->kind, TPI_NESTING) != 0 &&
           (is_inside(runs[TPI_BEFORE], before->timer, timer_name(runs[TPI_AFTER], after)) ||
            is_inside(runs[TPI_AFTER], after->timer, timer_name(runs[TPI_BEFORE], before)));
}

/* The earlier run's findings, by (0, kind) and by (1 + the first row of that kind, timer). */
typedef struct finding_index {
    tpi_index rows;
    size_t *next; /* row with the same kind and timer, or 0 */
} finding_index;

static void note_finding(tpi_comparison *c, finding_index *index, size_t row) {
    const tpi_finding *finding = c->verdict.findings[row].sides[TPI_BEFORE];
    size_t kind = tpi_index_add(&index->rows, 0, finding->kind, row);
    size_t first = kind == TPI_NONE
                       ? TPI_NONE
                       : tpi_index_add(&index->rows, kind + 1,
                                       timer_name(c->options.runs[TPI_BEFORE], finding), row);
    c->pool.failed |= first == TPI_NONE;
    if (first != TPI_NONE && first != row) {
        index->next[row] = index->next[first];
        index->next[first] = row;
    }
}

static size_t partner_of(const tpi_comparison *c, finding_index *index, const tpi_finding *after) {
    const tpi_finding_change *rows = c->verdict.findings;
    size_t kind = tpi_index_find(&index->rows, 0, after->kind);
    if (kind == TPI_NONE)
        return TPI_NONE;
    size_t first =
        tpi_index_find(&index->rows, kind + 1, timer_name(c->options.runs[TPI_AFTER], after));
    if (first == TPI_NONE)
        return !rows[kind].sides[TPI_AFTER] && is_alike(c, rows[kind].sides[TPI_BEFORE], after)
                   ? kind
                   : TPI_NONE;
    if (!rows[first].sides[TPI_AFTER])
        return first;
    size_t spare = index->next[first];
    index->next[first] = spare ? index->next[spare] : 0;
    return spare ? spare : TPI_NONE;
}

void tpi_compare_findings(tpi_comparison *c) {
    const tpi_profile *const *runs = c->options.runs;
    tpi_diff_verdict *verdict = &c->verdict;
    verdict->knows_findings = !runs[TPI_BEFORE]->meta.from_log && !runs[TPI_AFTER]->meta.from_log &&
                              !(c->options.subtree && c->options.by_name);
    size_t most = runs[TPI_BEFORE]->finding_count + runs[TPI_AFTER]->finding_count;
    finding_index index = {.next = TPI_NEW(&c->pool, size_t, most)};
    verdict->findings = TPI_NEW(&c->pool, tpi_finding_change, most);
    for (int side = 0; side < TPI_SIDES && verdict->knows_findings && !c->pool.failed; side++) {
        for (size_t i = 0; i < runs[side]->finding_count; i++) {
            const tpi_finding *finding = &runs[side]->findings[i];
            size_t timer = finding->timer == TPI_NONE || c->options.by_name
                               ? TPI_NONE
                               : c->row_of[side][finding->timer];
            if (c->options.subtree && timer == TPI_NONE)
                continue;
            size_t row = side == TPI_AFTER ? partner_of(c, &index, finding) : TPI_NONE;
            row = row == TPI_NONE ? verdict->finding_count++ : row;
            verdict->findings[row].sides[side] = finding;
            verdict->findings[row].kind = finding->kind;
            verdict->findings[row].timer = timer;
            if (side == TPI_BEFORE)
                note_finding(c, &index, row);
        }
    }
    tpi_index_release(&index.rows);
}
