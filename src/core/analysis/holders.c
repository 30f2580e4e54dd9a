/* Who held each arena's memory when it peaked. */
#include "base/text.h"
#include "core/analysis/analysis.h"
#include "core/analysis/site_tree.h"

#include <string.h>

/* Of the largest arena, and of each other one. */
enum { HOLDERS_SHOWN = 5, FEWER_SHOWN = 3, ARENAS_SHOWN = 4 };
/* A longer path loses its first names, unless all is to be shown. One rank needs fewer columns. */
enum { PATH_BYTES = 60, SERIAL_PATH_BYTES = 76 };

typedef struct holder {
    size_t branch;
    const char *caller; /* or NULL */
    tpi_spread bytes;
    bool is_spread; /* else only the mean is known */
    bool is_sampled;
} holder;

typedef struct holder_list {
    holder *holders;
    tpi_branch *branches;
    size_t count;
} holder_list;

static void add_holder(holder_list *list, holder one, const char *name) {
    if (tpi_mean(&one.bytes) < 0.5 && !(one.is_spread && tpi_most(&one.bytes) > 0))
        return;
    /* Rounded, so that equal means tie in whatever order the ranks were merged. */
    list->branches[list->count] =
        (tpi_branch){name, TPI_NONE, (double)(float)tpi_mean(&one.bytes), 0};
    list->holders[list->count++] = one;
}

static void add_path(const tpi_site_tree *t, holder_list *list, size_t branch) {
    const tpi_site_node *node = &t->nodes[branch];
    const tpi_site *site = node->site;
    bool is_sampled = node->cut_at_peak > 0 ? node->sum.is_sampled : site && site->estimated;
    holder rest = {branch, NULL, site ? site->at_peak_bytes : (tpi_spread){0}, true, is_sampled};
    double left = tpi_figure(rest.bytes.avg) + node->cut_at_peak;
    for (size_t i = 0; site && i < site->callers.count; i++) {
        const tpi_function *caller = &site->callers.rows[i];
        double bytes = tpi_figure(caller->at_peak_bytes);
        if (strcmp(caller->name, TPI_OTHER_FUNCTIONS) == 0)
            continue;
        add_holder(
            list,
            (holder){branch, caller->name, tpi_spread_of(bytes, -1), false, caller->estimated},
            caller->name);
        left -= bytes;
    }
    if (node->cut_at_peak > 0 || (site && site->callers.count))
        rest = (holder){branch, NULL, tpi_spread_of(tpi_figure(left), -1), false, is_sampled};
    add_holder(list, rest, t->branches[branch].name);
}

static holder_list list_holders(const tpi_site_tree *t) {
    size_t most = t->count;
    for (size_t i = 1; i < t->count; i++)
        most += t->nodes[i].site ? t->nodes[i].site->callers.count : 0;
    holder_list list = {TPI_NEW(&t->a->pool, holder, most), TPI_NEW(&t->a->pool, tpi_branch, most),
                        0};
    for (size_t i = 1; list.holders && list.branches && i < t->count; i++)
        if (t->nodes[i].matches)
            add_path(t, &list, i);
    return list;
}

static void put_path(const tpi_site_tree *t, tpi_text *text, size_t branch, size_t bytes) {
    const char *names[TPI_MAX_DEPTH];
    size_t count = 0, most = t->a->whole->meta.ranks > 1 ? PATH_BYTES : SERIAL_PATH_BYTES;
    for (; branch && count < TPI_MAX_DEPTH; branch = t->branches[branch].parent) {
        bytes += strlen(t->branches[branch].name) + 1;
        if (count && bytes > most && t->a->options.threshold > 0)
            break;
        names[count++] = t->branches[branch].name;
    }
    tpi_put(text, branch ? "…/" : "");
    while (count--)
        tpi_printf(text, "%s%s", names[count], count ? "/" : "");
}

/* Where no timer of the program's own was open, a caller's name says it all. */
static const char *name_of(const tpi_site_tree *t, const holder *one) {
    const tpi_site_node *node = &t->nodes[one->branch];
    bool is_plain = t->a->whole->meta.plain && t->a->whole->timer_count <= 1;
    bool is_untimed = node->timer == TPI_NONE || is_plain;
    bool has_callers = node->site && node->site->callers.count;
    if (has_callers && is_untimed)
        return one->caller ? one->caller : TPI_OTHER_FUNCTIONS;
    tpi_text text = {0};
    put_path(t, &text, one->branch, one->caller ? strlen(one->caller) : 0);
    if (has_callers)
        tpi_printf(&text, TPI_CHAIN_LINK "%s", one->caller ? one->caller : TPI_OTHER_FUNCTIONS);
    const char *name = text.failed ? NULL : tpi_pool_string(&t->a->pool, tpi_text_string(&text));
    tpi_text_release(&text);
    t->a->pool.failed |= !name;
    return name ? name : "";
}

static tpi_line *add_line(const tpi_site_tree *t, tpi_sheet *sheet, const char *name,
                          const tpi_spread *bytes, bool is_spread) {
    tpi_line *line = tpi_line_add(t->a, sheet, name, TPI_NONE);
    line->indent.depth = 1;
    tpi_line_spread(t->a, line, bytes, is_spread && t->a->whole->meta.ranks > 1);
    line->of[TPI_COL_AT_PEAK] = tpi_mean(bytes);
    line->of[TPI_COL_SHARE] = tpi_share(tpi_mean(bytes), t->nodes->usage->peak_bytes.avg);
    return line;
}

/* The holder of the most on any one rank is always shown: that rank is the first to run out. */
static void add_holders(const tpi_site_tree *t, tpi_sheet *sheet, holder_list list, size_t room) {
    tpi_ranking order = tpi_rank(&t->a->pool, list.branches, list.count, 0);
    double threshold = tpi_figure(t->a->options.threshold), rest = 0;
    double smallest = tpi_figure(t->nodes->usage->peak_bytes.avg) * threshold / 100;
    size_t fullest = 0, folded = 0;
    bool is_sampled = false;
    for (size_t i = 0; i < order.count; i++)
        if (list.holders[order.rows[i]].bytes.max > list.holders[order.rows[fullest]].bytes.max)
            fullest = i;
    for (size_t i = 0; i < order.count; i++) {
        const holder *one = &list.holders[order.rows[i]];
        bool is_large = i < room && tpi_most(&one->bytes) >= smallest;
        bool is_lone = !folded && i + 1 == order.count &&
                       tpi_share(tpi_mean(&one->bytes), t->nodes->usage->peak_bytes.avg) >=
                           TPI_LEAST_PRINTED_SHARE;
        if (threshold <= 0 || is_large || is_lone || i == fullest) {
            add_line(t, sheet, name_of(t, one), &one->bytes, one->is_spread)->is_sampled =
                one->is_sampled;
        } else {
            rest += tpi_mean(&one->bytes);
            is_sampled |= one->is_sampled;
            folded++;
        }
    }
    tpi_spread other = tpi_spread_of(rest, -1);
    if (folded && tpi_share(rest, t->nodes->usage->peak_bytes.avg) >= TPI_LEAST_PRINTED_SHARE) {
        tpi_line *line = add_line(t, sheet, "Other", &other, false);
        line->folded = folded;
        line->is_sampled = is_sampled;
    }
}

tpi_sheet tpi_analyse_holders(tpi_analysis *a) {
    const tpi_arena_figures *arenas = a->whole->arenas;
    tpi_site_tree t = tpi_site_tree_for(a);
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, a->whole->arena_count);
    for (size_t i = 0; branches && i < a->whole->arena_count; i++)
        branches[i] =
            (tpi_branch){arenas[i].name, TPI_NONE, tpi_figure(arenas[i].usage.peak_bytes.max), 0};
    tpi_ranking order = tpi_rank(&a->pool, branches, a->whole->arena_count, 1);
    tpi_sheet sheet = {.unit = TPI_BYTES};
    for (size_t i = 0; i < order.count && !a->pool.failed; i++) {
        const tpi_arena_figures *arena = &arenas[order.rows[i]];
        double share = tpi_share(branches[order.rows[i]].key, branches[*order.rows].key);
        if (i && a->options.threshold > 0 && (i >= ARENAS_SHOWN || share < a->options.threshold))
            break;
        tpi_site_tree_fill(&t, arena);
        holder_list list = list_holders(&t);
        if (!list.count)
            continue;
        tpi_line *line = add_line(&t, &sheet, arena->name, &arena->usage.peak_bytes, true);
        line->indent.depth = 0;
        line->source = order.rows[i];
        line->is_sampled = arena->estimated_peak_bytes.max > 0;
        tpi_line_peak_time(line, arena);
        add_holders(&t, &sheet, list, i ? FEWER_SHOWN : HOLDERS_SHOWN);
    }
    tpi_sheet_draw(&sheet);
    return sheet;
}
