#include "core/text/outline.h"

#include "base/sort.h"

#include <string.h>

/* One branch's children, as places in the order. Those from `folded` on become one row. */
typedef struct family {
    size_t next, folded, end;
    size_t descendants;
} family;

static int by_key(const void *left, const void *right, const void *context) {
    size_t i = *(const size_t *)left, j = *(const size_t *)right;
    const tpi_branch *a = (const tpi_branch *)context + i, *b = (const tpi_branch *)context + j;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (i > j) - (i < j);
}

/* The top level is the last family. */
static family *family_of(const tpi_outline *o, family *families, size_t branch) {
    return &families[TPI_MIN(o->branches[branch].parent, o->count)];
}

static void group_siblings(const tpi_outline *o, family *families, size_t *order) {
    for (size_t i = o->count; i-- > 0;) {
        const tpi_branch *branch = &o->branches[i];
        family_of(o, families, i)->end++;
        family_of(o, families, i)->descendants += families[i].descendants + 1;
        if (branch->parent != TPI_NONE && o->branches[branch->parent].size < branch->size)
            o->branches[branch->parent].size = branch->size;
    }
    for (size_t i = 0, used = 0; i <= o->count; i++) {
        size_t children = families[i].end;
        families[i] = (family){used, used, used, families[i].descendants};
        used += children;
    }
    for (size_t i = 0; i < o->count; i++)
        order[family_of(o, families, i)->end++] = i;
}

static size_t folded_rows(const family *families, const family *f, const size_t *order) {
    size_t rows = 0;
    for (size_t i = f->folded; i < f->end; i++)
        rows += families[order[i]].descendants + 1;
    return rows;
}

static void show_folded(const tpi_outline *o, const family *families, const family *f,
                        const size_t *order, const tpi_indent *indent) {
    char note[40];
    tpi_format(note, sizeof note, " (%zu timers)", folded_rows(families, f, order));
    o->show_other(o->context, order + f->folded, f->end - f->folded,
                  &(tpi_row){.indent = *indent, .name = "Other", .note = note});
}

/* Only the rows that are shown get sorted. */
static void arrange(const tpi_outline *o, family *families, size_t parent, size_t *order) {
    family *f = &families[parent];
    for (size_t i = f->next; i < f->end; i++) {
        size_t branch = order[i];
        if (o->branches[branch].size < o->smallest)
            continue;
        order[i] = order[f->folded];
        order[f->folded++] = branch;
    }
    if (f->end - f->folded < o->fewest || folded_rows(families, f, order) < 2)
        f->folded = f->end;
    tpi_sort(order + f->next, f->folded - f->next, sizeof *order, by_key, o->branches);
}

static void show_rows(const tpi_outline *o, family *families, size_t *order) {
    tpi_indent indent = {0};
    arrange(o, families, o->count, order);
    for (size_t parent = o->count;;) {
        family *f = &families[parent];
        if (f->next == f->end) {
            if (parent == o->count)
                return;
            parent = TPI_MIN(o->branches[parent].parent, o->count);
            indent.depth--;
            continue;
        }
        size_t at = f->next;
        f->next = at < f->folded ? at + 1 : f->end;
        uint32_t bit = indent.depth <= TPI_DRAWN_LEVELS ? 1U << indent.depth : 0;
        indent.more = f->next < f->end ? indent.more | bit : indent.more & ~bit;
        indent.has_children = at < f->folded && families[order[at]].next < families[order[at]].end;
        if (at >= f->folded) {
            show_folded(o, families, f, order, &indent);
            continue;
        }
        parent = order[at];
        o->show(o->context, parent, &indent);
        arrange(o, families, parent, order);
        indent.depth++;
    }
}

bool tpi_outline_walk(const tpi_outline *outline) {
    tpi_pool scratch = {0};
    family *families = TPI_NEW(&scratch, family, outline->count + 1);
    size_t *order = TPI_NEW(&scratch, size_t, outline->count);
    bool ready = families && order && outline->branches;
    if (ready) {
        group_siblings(outline, families, order);
        show_rows(outline, families, order);
    }
    tpi_pool_release(&scratch);
    return ready;
}

double tpi_sort_key(tpi_report_sort sort, uint64_t calls, double inclusive, double exclusive) {
    const double keys[] = {[TPI_SORT_INCLUSIVE] = inclusive,
                           [TPI_SORT_EXCLUSIVE] = exclusive,
                           [TPI_SORT_CALLS] = (double)calls,
                           [TPI_SORT_NAME] = 0};
    return tpi_figure(keys[sort]);
}

tpi_branch *tpi_timer_branches(const tpi_profile *profile, tpi_report_sort sort, tpi_pool *pool) {
    tpi_branch *branches = TPI_NEW(pool, tpi_branch, profile->timer_count);
    for (size_t i = 0; branches && i < profile->timer_count; i++) {
        const tpi_timer *t = &profile->timers[i];
        double key = tpi_sort_key(sort, t->calls, t->inclusive.max, t->exclusive.max);
        branches[i] = (tpi_branch){t->name, t->parent, key, tpi_figure(t->inclusive.max)};
    }
    return branches;
}
