/* A timer's callers as text, CSV and JSON. */
#include "command/callers/ways.h"
#include "command/export/cell.h"
#include "command/export/json.h"
#include "core/analysis/figure.h"
#include "core/text/table.h"
#include "core/text/width.h"

#include <math.h>

enum { LABEL_COLUMNS = 62, NAME_COLUMNS = 80 };
/* A caller's own callers are shown if it has this many times the threshold. */
#define FOLLOWED 10.0
#define CALLED_BY " ‹ "

typedef struct callers_page {
    const tpi_way *ways;
    double threshold;
    tpi_table table;
} callers_page;

static bool has_time(const tpi_way *way) {
    return way->recursive_calls < way->calls;
}

static void add_row(callers_page *page, const tpi_way *way, const char *label, tpi_indent indent) {
    tpi_row row = {.indent = indent, .name = label, .bar = indent.depth ? 0 : way->share};
    row.note = way->recursive_calls > 0 ? " (recursive)" : NULL;
    row.cells[0] = tpi_count_cell(ceil(way->calls - 1e-6));
    if (has_time(way)) {
        row.cells[1] = tpi_marked(tpi_time_cell(way->seconds), way->is_estimate);
        row.cells[2] = tpi_cell_in(TPI_PER_CENT, way->share);
    }
    tpi_table_add(&page->table, &row);
}

static bool has_one_caller(const tpi_way *ways, size_t at) {
    return ways[at].first_caller != TPI_NONE && ways[ways[at].first_caller].next == TPI_NONE;
}

/* A caller that has only one itself shares its row with it, as far as there is room. Gives the end
 * of that chain. */
static size_t put_chain(tpi_text *label, const tpi_way *ways, size_t at, size_t columns) {
    tpi_put_name(label, ways[at].name ? ways[at].name : "(no timer)", NAME_COLUMNS);
    for (bool is_full = false; has_one_caller(ways, at);) {
        at = ways[at].first_caller;
        if (is_full)
            continue;
        size_t length = label->length;
        tpi_put(label, CALLED_BY);
        tpi_put_name(label, ways[at].name, NAME_COLUMNS);
        size_t kept_free = has_one_caller(ways, at) ? tpi_text_width(CALLED_BY TPI_ELLIPSIS) : 0;
        is_full = tpi_text_width(tpi_text_string(label)) + kept_free > columns;
        if (is_full) {
            tpi_text_cut(label, length);
            tpi_put(label, CALLED_BY TPI_ELLIPSIS);
        }
    }
    return at;
}

static void add_other(callers_page *page, size_t first, tpi_indent indent) {
    tpi_way other = {0};
    size_t count = 0;
    for (size_t at = first; at != TPI_NONE; at = page->ways[at].next, count++) {
        other.calls += page->ways[at].calls;
        other.seconds += page->ways[at].seconds;
        other.share += page->ways[at].share;
        other.is_estimate |= page->ways[at].is_estimate;
    }
    char label[48];
    add_row(page, &other, tpi_format(label, sizeof label, "Other (%zu callers)", count), indent);
}

static void add_callers(callers_page *page, size_t callee, tpi_indent indent) {
    const tpi_way *ways = page->ways;
    uint32_t own_bit = indent.depth < 32 ? 1U << indent.depth : 0;
    for (size_t at = ways[callee].first_caller; at != TPI_NONE; at = ways[at].next) {
        bool is_small = ways[at].share < page->threshold && has_time(&ways[at]);
        bool is_last = is_small || ways[at].next == TPI_NONE;
        indent.more = is_last ? indent.more & ~own_bit : indent.more | own_bit;
        indent.has_children = false;
        if (is_small && ways[at].next != TPI_NONE) {
            add_other(page, at, indent);
            return;
        }
        tpi_text label = {0};
        size_t guides = 3 * TPI_MIN(indent.depth, (size_t)TPI_DRAWN_LEVELS);
        size_t end = put_chain(&label, ways, at, LABEL_COLUMNS - guides);
        indent.has_children =
            ways[end].first_caller != TPI_NONE && ways[at].share >= FOLLOWED * page->threshold;
        add_row(page, &ways[at], tpi_text_string(&label), indent);
        page->table.pool.failed |= label.failed;
        tpi_text_release(&label);
        if (indent.has_children)
            add_callers(page, end, (tpi_indent){.depth = indent.depth + 1, .more = indent.more});
    }
}

static void put_summary(const tpi_callers *callers, tpi_text *out) {
    const tpi_way *all = callers->ways;
    double calls = ceil(all->calls - 1e-6);
    tpi_text words = {0};
    tpi_put_name(&words, all->name, NAME_COLUMNS);
    tpi_printf(&words, " takes %s in %.0f call%s, %.1f %% of the run",
               tpi_trimmed(tpi_marked(tpi_time_cell(all->seconds), all->is_estimate)).text, calls,
               calls == 1 ? "" : "s", callers->share_of_run);
    if (callers->ranks > 1)
        tpi_printf(&words, ", on the mean of %llu ranks", (unsigned long long)callers->ranks);
    tpi_put(&words, ".");
    if (all->recursive_calls > 0)
        tpi_put(&words, " A recursive call's time counts for the caller of the outermost one.");
    tpi_put_wrapped(out, tpi_text_string(&words), 0);
    out->failed |= words.failed;
    tpi_text_release(&words);
}

void tpi_callers_text(const tpi_callers *callers, const tpi_report_options *options,
                      tpi_text *out) {
    callers_page page = {callers->ways,
                         callers->ways->seconds > 0 ? options->threshold : 0,
                         {.title = "Called by", .headings = {"calls", "time", "% of it"}}};
    put_summary(callers, out);
    add_callers(&page, 0, (tpi_indent){0});
    out->failed |= !tpi_table_finish(&page.table, options->colour, out);
}

static void put_rows(const tpi_way *ways, size_t at, size_t callee_id, size_t *ids, tpi_text *out) {
    const tpi_way *way = &ways[at];
    size_t id = (*ids)++;
    tpi_csv_put_name(out, way->name ? way->name : "");
    tpi_printf(out, "%zu,%.15g,%.15g,%.9g,%.6g,%s,%zu,", way->depth, way->calls,
               way->recursive_calls, way->seconds, way->share, way->is_estimate ? "true" : "false",
               id);
    if (at)
        tpi_printf(out, "%zu", callee_id);
    tpi_put(out, "\n");
    for (size_t caller = way->first_caller; caller != TPI_NONE; caller = ways[caller].next)
        put_rows(ways, caller, id, ids, out);
}

void tpi_callers_csv(const tpi_callers *callers, tpi_text *out) {
    size_t ids = 0;
    tpi_put(out, "name,level,calls,recursive_calls,seconds,percent,estimated,id,callee_id\n");
    put_rows(callers->ways, 0, 0, &ids, out);
}

static json_t *way_as_json(const tpi_way *ways, size_t at) {
    const tpi_way *way = &ways[at];
    json_t *callers = json_array();
    for (size_t caller = way->first_caller; caller != TPI_NONE; caller = ways[caller].next)
        tpi_json_add(&callers, NULL, way_as_json(ways, caller));
    return json_pack("{so sf sf sf sf sb so}", "name", tpi_json_string(way->name), "calls",
                     way->calls, "recursive_calls", way->recursive_calls, "seconds", way->seconds,
                     "percent", way->share, "estimated", way->is_estimate, "callers", callers);
}

void tpi_callers_json(const tpi_callers *callers, tpi_text *out) {
    tpi_json_put(out, way_as_json(callers->ways, 0), JSON_INDENT(1));
    tpi_put(out, "\n");
}
