#include "core/analysis/outline.h"

#include "base/sort.h"
#include "base/text.h"
#include "core/analysis/figure.h"

#include <string.h>

/* One branch's children, as places in the order. Those from `folded` on become one row. */
typedef struct family {
    size_t next, folded, end;
    size_t descendants;
    size_t above; /* the family that its row is in */
} family;

typedef struct arrangement {
    tpi_branch *branches;
    size_t count;
    double smallest;
    size_t fewest;
    family *families; /* of each branch, and last of the top */
    size_t *order;
    const size_t *heirs;
} arrangement;

static int by_key(const void *left, const void *right, const void *context) {
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const tpi_branch *a = (const tpi_branch *)context + i, *b = (const tpi_branch *)context + j;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (i > j) - (i < j);
}

static size_t parent_of(const arrangement *a, size_t branch) {
    return TPI_MIN(a->branches[branch].parent, a->count);
}

static void group_siblings(const arrangement *a) {
    family *families = a->families;
    for (size_t i = a->count; i-- > 0;) {
        size_t parent = parent_of(a, i);
        families[parent].end++;
        families[parent].descendants += families[i].descendants + 1;
        if (parent < a->count)
            a->branches[parent].size = TPI_MAX(a->branches[parent].size, a->branches[i].size);
    }
    for (size_t i = 0, used = 0; i <= a->count; i++) {
        size_t children = families[i].end;
        families[i] = (family){used, used, used, families[i].descendants, 0};
        used += children;
    }
    for (size_t i = 0; i < a->count; i++)
        a->order[families[parent_of(a, i)].end++] = i;
}

static size_t folded_rows(const arrangement *a, const family *f) {
    size_t rows = 0;
    for (size_t i = f->folded; i < f->end; i++)
        rows += a->families[a->order[i]].descendants + 1;
    return rows;
}

/* Only the rows that are shown get sorted. */
static void arrange(const arrangement *a, family *f) {
    for (size_t i = f->next; i < f->end; i++) {
        size_t branch = a->order[i];
        if (a->branches[branch].size < a->smallest)
            continue;
        a->order[i] = a->order[f->folded];
        a->order[f->folded++] = branch;
    }
    if (f->end - f->folded < a->fewest || folded_rows(a, f) < 2)
        f->folded = f->end;
    tpi_sort(a->order + f->next, f->folded - f->next, sizeof *a->order, by_key, a->branches);
}

static void place_rows(const arrangement *a, tpi_outline *outline) {
    tpi_indent indent = {0};
    arrange(a, &a->families[a->count]);
    for (size_t parent = a->count;;) {
        family *f = &a->families[parent];
        if (f->next == f->end) {
            if (parent == a->count)
                return;
            parent = f->above;
            indent.depth--;
            continue;
        }
        size_t at = f->next, last = a->order[at];
        while (at < f->folded && a->heirs && a->heirs[last] != TPI_NONE)
            last = a->heirs[last];
        family *below = at < f->folded ? &a->families[last] : NULL;
        f->next = below ? at + 1 : f->end;
        uint32_t bit = indent.depth < 32 ? 1U << indent.depth : 0;
        indent.more = f->next < f->end ? indent.more | bit : indent.more & ~bit;
        indent.has_children = below && below->next < below->end;
        outline->places[outline->count++] = (tpi_outline_row){indent, a->order + at, f->next - at,
                                                              below ? 0 : folded_rows(a, f), last};
        if (below) {
            below->above = parent;
            parent = last;
            arrange(a, below);
            indent.depth++;
        }
    }
}

tpi_outline tpi_outline_chained(tpi_pool *pool, tpi_branch *branches, size_t count, double smallest,
                                size_t fewest, const size_t *heirs) {
    const arrangement a = {branches,
                           count,
                           smallest,
                           fewest,
                           TPI_NEW(pool, family, count + 1),
                           TPI_NEW(pool, size_t, count),
                           heirs};
    tpi_outline outline = {TPI_NEW(pool, tpi_outline_row, count), 0};
    if (branches && a.families && a.order && outline.places) {
        group_siblings(&a);
        place_rows(&a, &outline);
    }
    return outline;
}

tpi_outline tpi_outline_of(tpi_pool *pool, tpi_branch *branches, size_t count, double smallest,
                           size_t fewest) {
    return tpi_outline_chained(pool, branches, count, smallest, fewest, NULL);
}

const char *tpi_chain_name(tpi_pool *pool, const tpi_branch *branches, const tpi_outline_row *row) {
    const char *names[TPI_MAX_DEPTH];
    size_t count = 0;
    for (size_t i = row->last; i != *row->branches && count + 1 < TPI_MAX_DEPTH;
         i = branches[i].parent)
        names[count++] = branches[i].name;
    const char *first = branches[*row->branches].name;
    if (!count)
        return first;
    tpi_text text = {0};
    tpi_put(&text, first);
    while (count)
        tpi_printf(&text, TPI_CHAIN_LINK "%s", names[--count]);
    const char *name = text.failed ? NULL : tpi_pool_text(pool, text.data, text.length);
    tpi_text_release(&text);
    pool->failed |= !name;
    return name ? name : first;
}

tpi_ranking tpi_rank(tpi_pool *pool, const tpi_branch *branches, size_t count, double least) {
    tpi_ranking ranking = {TPI_NEW(pool, size_t, count), 0};
    for (size_t i = 0; branches && ranking.rows && i < count; i++)
        if (branches[i].key >= least)
            ranking.rows[ranking.count++] = i;
    tpi_sort(ranking.rows, ranking.count, sizeof *ranking.rows, by_key, branches);
    return ranking;
}

double tpi_sort_key(tpi_report_sort sort, double calls, double inclusive, double exclusive) {
    const double keys[] = {[TPI_SORT_INCLUSIVE] = inclusive,
                           [TPI_SORT_EXCLUSIVE] = exclusive,
                           [TPI_SORT_CALLS] = calls,
                           [TPI_SORT_NAME] = 0};
    return tpi_figure(keys[sort]);
}

tpi_branch *tpi_timer_branches(tpi_pool *pool, const tpi_timer *timers, size_t count, bool is_flat,
                               tpi_report_sort sort) {
    tpi_branch *branches = TPI_NEW(pool, tpi_branch, count);
    for (size_t i = 0; branches && i < count; i++) {
        const tpi_timer *t = &timers[i];
        /* A partial log may have only the exclusive time, which the other is never below. */
        double most =
            t->inclusive.measured ? t->inclusive.max : TPI_MAX(t->inclusive.max, t->exclusive.max);
        double key = tpi_sort_key(sort, (double)t->calls, most, t->exclusive.max);
        branches[i] =
            (tpi_branch){t->name, is_flat ? TPI_NONE : t->parent, key,
                         TPI_MAX(tpi_figure(most), tpi_figure(t->metrics[TPI_SYNCHRONIZED].max))};
    }
    return branches;
}
