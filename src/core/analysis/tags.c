/* Which of an AMReX program's fields hold its memory. */
#include "core/analysis/analysis.h"

#include <string.h>

/* Past this many, the smallest fields share a line. */
enum { FIELDS_SHOWN = 10 };

/* The first branches are the fields. Then comes one for each tag, whose parent is its field. */
typedef struct tag_tree {
    tpi_branch *branches;
    size_t fields;
    size_t *tags;
    size_t tag_count;
    size_t all; /* the row of TPI_TAG_OF_ALL, or TPI_NONE */
} tag_tree;

static const char *field_name(tpi_analysis *a, const char *tag) {
    size_t length = strcspn(tag, "[");
    const char *name = length && tag[length] ? tpi_pool_text(&a->pool, tag, length) : NULL;
    return name ? name : tag;
}

static tag_tree group_by_field(tpi_analysis *a) {
    const tpi_tag *tags = a->whole->tags;
    size_t count = a->whole->tag_count;
    tag_tree tree = {.branches = TPI_NEW(&a->pool, tpi_branch, 2 * count),
                     .tags = TPI_NEW(&a->pool, size_t, count),
                     .all = TPI_NONE};
    tpi_index fields = {0};
    for (size_t i = 0; i < count && !a->pool.failed; i++) {
        double peak = tpi_figure(tags[i].peak_bytes.max);
        if (strcmp(tags[i].name, TPI_TAG_OF_ALL) == 0)
            tree.all = i;
        if (tree.all == i || peak <= 0 || !tpi_name_matches(tags[i].name, a->options.filter))
            continue;
        const char *name = field_name(a, tags[i].name);
        size_t field = tpi_index_add(&fields, 0, name, tree.fields);
        if ((a->pool.failed |= field == TPI_NONE))
            break;
        if (field == tree.fields)
            tree.branches[tree.fields++] = (tpi_branch){name, TPI_NONE, 0, 0};
        tree.branches[field].key += peak;
        tree.branches[count + tree.tag_count] = (tpi_branch){tags[i].name, field, peak, 0};
        tree.tags[tree.tag_count++] = i;
    }
    tpi_index_release(&fields);
    if (tree.tag_count)
        memmove(tree.branches + tree.fields, tree.branches + count,
                tree.tag_count * sizeof *tree.branches);
    return tree;
}

static void add_tag(tpi_line *line, const tpi_tag *tag, double peak_of_all) {
    line->of[TPI_COL_BLOCKS] = tpi_figure(line->of[TPI_COL_BLOCKS]) + 1;
    line->of[TPI_COL_PEAK] = tpi_figure(line->of[TPI_COL_PEAK]) + tpi_figure(tag->peak_bytes.max);
    if (tag->live_bytes.measured)
        line->of[TPI_COL_LIVE] = tpi_figure(line->of[TPI_COL_LIVE]) + tpi_most(&tag->live_bytes);
    line->of[TPI_COL_SHARE] = tpi_quotient(100 * line->of[TPI_COL_PEAK], peak_of_all);
}

tpi_sheet tpi_analyse_tags(tpi_analysis *a) {
    const tpi_tag *tags = a->whole->tags;
    tpi_sheet sheet = {0};
    tag_tree tree = a->whole->tag_count ? group_by_field(a) : (tag_tree){0};
    if (!tree.fields)
        return sheet;
    double peak_of_all = tree.all == TPI_NONE ? TPI_ABSENT : tpi_most(&tags[tree.all].peak_bytes);
    tpi_line *top = tpi_line_add(a, &sheet, TPI_TAG_OF_ALL, tree.all);
    top->indent.has_children = true;
    if (tree.all != TPI_NONE)
        add_tag(top, &tags[tree.all], peak_of_all);

    const tpi_branch *members = tree.branches + tree.fields;
    tpi_ranking order = tpi_rank(&a->pool, tree.branches, tree.fields, 0);
    tpi_ranking by_peak = tpi_rank(&a->pool, members, tree.tag_count, 0);
    bool folds = a->options.threshold > 0;
    size_t last = folds && order.count > FIELDS_SHOWN + 1 ? FIELDS_SHOWN : order.count - 1;
    tpi_line *line = NULL;
    for (size_t i = 0; i < order.count; i++) {
        size_t field = order.rows[i], left = 0;
        bool is_other = i >= last && last + 1 < order.count;
        if (i <= last)
            line = tpi_line_add(a, &sheet, is_other ? "Other" : NULL, TPI_NONE);
        line->indent = (tpi_indent){.depth = 1, .more = i < last ? 2 : 0};
        line->folded += is_other;
        for (size_t j = 0; j < tree.tag_count; j++) {
            if (members[j].parent != field)
                continue;
            add_tag(line, &tags[tree.tags[j]], peak_of_all);
            if (!is_other)
                line->name = left++ ? tree.branches[field].name : members[j].name;
        }
        if (folds || left < 2)
            continue;
        line->indent.has_children = true;
        for (size_t j = 0; j < by_peak.count; j++) {
            size_t row = tree.tags[by_peak.rows[j]];
            if (members[by_peak.rows[j]].parent != field)
                continue;
            line = tpi_line_add(a, &sheet, tags[row].name, row);
            line->indent =
                (tpi_indent){.depth = 2, .more = (i < last ? 2U : 0) | (--left ? 4U : 0)};
            add_tag(line, &tags[row], peak_of_all);
        }
    }
    return sheet;
}
