#include "core/text/table.h"

#include "base/sort.h"
#include "core/text/label.h"
#include "core/text/width.h"

#include <string.h>

enum {
    GAP = 2,
    BAR = 10,
    LEAST_FOR_NAMES = 16,
    LEAST_SHORTENED = 24, /* columns of a name */
    END_BYTES = 12,
    LABEL_BYTES = 16 * TPI_REPORT_COLUMNS
};

typedef struct tpi_stored_row {
    struct tpi_stored_row *next;
    const char *label;
    const char *cells;            /* terminated texts, one after another */
    size_t width;                 /* of the label */
    const char *long_name, *note; /* kept if the name may lose its middle */
    tpi_indent indent;
    double bar;
} stored_row;

static bool has_more(const tpi_indent *indent, size_t level) {
    return indent->more >> level & 1;
}

/* The lines that pass by the row, or with `branch`, that lead to it. Gives their width. */
static size_t put_guides(tpi_text *out, const tpi_indent *indent, bool branch) {
    size_t drawn = TPI_MIN(indent->depth, (size_t)TPI_DRAWN_LEVELS);
    for (size_t level = 1; level <= drawn; level++) {
        bool more = has_more(indent, level);
        if (branch && level == indent->depth)
            tpi_put(out, more ? "├─ " : "└─ ");
        else
            tpi_put(out, more ? "│  " : "   ");
    }
    return 3 * drawn;
}

/* Escapes can make a name four times as long, so it is cut to size in a text that grows. */
static void store_label(tpi_table *table, stored_row *stored, const tpi_row *row) {
    char buffer[LABEL_BYTES];
    bool small = strnlen(row->name, TPI_REPORT_COLUMNS) < TPI_REPORT_COLUMNS;
    tpi_text label = small ? tpi_text_in(buffer, sizeof buffer) : (tpi_text){0};
    const char *note = row->note ? row->note : "";
    size_t guides = put_guides(&label, &row->indent, true), start = label.length;
    if (row->indent.depth > TPI_DRAWN_LEVELS)
        tpi_printf(&label, "[%zu] ", row->indent.depth + 1);
    size_t taken = guides + label.length - start + strlen(note);
    size_t room = table->room >= taken + LEAST_SHORTENED ? table->room : TPI_REPORT_COLUMNS;
    tpi_put_label(&label, row->name, room - taken);
    tpi_put(&label, note);
    table->pool.failed |= label.failed;
    if (!label.failed) {
        stored->label = tpi_pool_text(&table->pool, label.data, label.length);
        stored->width = guides + tpi_text_width(label.data + start);
    }
    tpi_text_release(&label);
}

void tpi_table_add(tpi_table *table, const tpi_row *row) {
    stored_row *stored = TPI_NEW(&table->pool, stored_row, 1);
    if (!stored)
        return;
    char cells[sizeof row->cells], *end = cells;
    for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++) {
        size_t length = table->headings[i] ? strlen(row->cells[i].text) : 0;
        memcpy(end, row->cells[i].text, length);
        end += length;
        *end++ = '\0';
        if (length)
            table->widths[i] = TPI_MAX(table->widths[i], length);
    }
    *stored = (stored_row){.cells = tpi_pool_text(&table->pool, cells, (size_t)(end - cells)),
                           .indent = row->indent,
                           .bar = row->bar};
    store_label(table, stored, row);
    if (stored->label && (table->shortens || strstr(stored->label, TPI_ELLIPSIS))) {
        stored->long_name = tpi_pool_string(&table->pool, row->name);
        stored->note = tpi_pool_string(&table->pool, row->note ? row->note : "");
        table->long_names++;
    }
    table->has_bars |= row->bar > 0;
    *(table->last ? &table->last->next : &table->first) = stored;
    table->last = stored;
}

static const char *tail_of(const char *name) {
    size_t length = strlen(name);
    return name + length - TPI_MIN(length, (size_t)END_BYTES);
}

static int by_tail_and_name(const void *left, const void *right, const void *unused) {
    const char *a = (*(stored_row *const *)left)->long_name,
               *b = (*(stored_row *const *)right)->long_name;
    int order = strcmp(tail_of(a), tail_of(b));
    (void)unused;
    return order ? order : strcmp(a, b);
}

/* Where two names first differ, if their starts and ends are alike; else 0. */
static size_t hidden_difference(const stored_row *a, const stored_row *b) {
    size_t at = 0;
    while (a->long_name[at] && a->long_name[at] == b->long_name[at])
        at++;
    return at >= 2 * END_BYTES && strcmp(tail_of(a->long_name), tail_of(b->long_name)) == 0 ? at
                                                                                            : 0;
}

static int character_start(const char *name, size_t at) {
    while (at && (name[at] & 0xc0) == 0x80)
        at--;
    return (int)at;
}

/* Shows the name's start, then the part around `at`, then its end. A `number` follows it. */
static void show_difference(tpi_table *table, stored_row *row, size_t at, size_t number) {
    const char *name = row->long_name;
    char note[80];
    tpi_text shown = {0};
    tpi_printf(&shown, "%.*s" TPI_ELLIPSIS "%s", character_start(name, END_BYTES), name,
               name + character_start(name, at - END_BYTES / 2));
    tpi_format(note, sizeof note, " #%zu%s", number, row->note);
    table->pool.failed |= shown.failed;
    store_label(
        table, row,
        &(tpi_row){row->indent, tpi_text_string(&shown), .note = number ? note : row->note});
    tpi_text_release(&shown);
}

/* Names that differ only in their middles, as those of templates do, would print alike. Two are
 * told apart by the place where they differ. More may differ in several, and are numbered too. */
static void tell_long_names_apart(tpi_table *table) {
    size_t count = 0;
    stored_row **rows = TPI_NEW(&table->pool, stored_row *, table->long_names);
    if (table->pool.failed)
        return;
    for (stored_row *row = table->first; row; row = row->next)
        if (row->long_name && strstr(row->label, TPI_ELLIPSIS) &&
            !strstr(row->long_name, TPI_CHAIN_LINK))
            rows[count++] = row;
    tpi_sort(rows, count, sizeof *rows, by_tail_and_name, NULL);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t names = 1;
        for (end = first + 1; end < count && hidden_difference(rows[end - 1], rows[end]); end++)
            names += strcmp(rows[end - 1]->long_name, rows[end]->long_name) != 0;
        for (size_t i = first, next = 0, number = 1; names > 1 && i < end; i = next, number++) {
            for (next = i + 1;
                 next < end && strcmp(rows[i]->long_name, rows[next]->long_name) == 0;)
                next++;
            size_t before = i > first ? hidden_difference(rows[i - 1], rows[i]) : 0;
            size_t after = next < end ? hidden_difference(rows[i], rows[next]) : 0;
            for (size_t same = i; same < next; same++)
                show_difference(table, rows[same], TPI_MAX(before, after), names > 2 ? number : 0);
        }
    }
}

static size_t figures_width(const tpi_table *table, unsigned without) {
    size_t width = 0;
    for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++)
        width += table->widths[i] && !(without >> i & 1) ? GAP + table->widths[i] : 0;
    return width;
}

static size_t widest_label(const tpi_table *table, size_t room) {
    size_t widest = TPI_MIN(TPI_MAX(tpi_text_width(table->title), (size_t)LEAST_FOR_NAMES), room);
    for (const stored_row *row = table->first; row; row = row->next)
        widest = row->width <= room ? TPI_MAX(widest, row->width) : widest;
    return widest;
}

static void drop_expendable(tpi_table *table) {
    size_t rows = 0, helped = 0;
    size_t with = figures_width(table, 0), without = figures_width(table, table->expendable);
    for (const stored_row *row = table->first; row; row = row->next, rows++)
        helped += row->width + with > TPI_REPORT_COLUMNS &&
                  (table->shortens || row->width + without <= TPI_REPORT_COLUMNS);
    bool worth_it = 5 * helped > rows || with + LEAST_FOR_NAMES > TPI_REPORT_COLUMNS;
    for (size_t i = 0; worth_it && i < TPI_TABLE_COLUMNS; i++)
        if (table->expendable >> i & 1)
            table->widths[i] = 0;
}

static void shorten_names(tpi_table *table, size_t room) {
    table->room = room;
    for (stored_row *row = table->first; row; row = row->next)
        if (row->width > room)
            store_label(table, row, &(tpi_row){row->indent, row->long_name, .note = row->note});
}

/* Drops what does not fit beside the names, and gives their column's width. */
static size_t lay_out(tpi_table *table) {
    for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++)
        if (table->widths[i])
            table->widths[i] = TPI_MAX(table->widths[i], strlen(table->headings[i]));
    drop_expendable(table);
    for (size_t i = TPI_TABLE_COLUMNS; figures_width(table, 0) + GAP > TPI_REPORT_COLUMNS;)
        table->widths[--i] = 0;
    size_t room = TPI_REPORT_COLUMNS - figures_width(table, 0);
    if (table->shortens)
        shorten_names(table, room);
    if (table->long_names > 1)
        tell_long_names_apart(table);
    size_t names = widest_label(table, room);
    table->has_bars &= names + GAP + BAR <= room;
    return names;
}

static void put_bar(tpi_text *out, double share) {
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    size_t eighths = (size_t)(share * (BAR * 8 / 100.0) + 0.5);
    tpi_put_repeated(out, ' ', GAP);
    for (; eighths > 8; eighths -= 8)
        tpi_put(out, parts[8]);
    tpi_put(out, parts[eighths]);
}

static void put_cell(tpi_text *out, const char *cell, size_t width) {
    if (!width)
        return;
    tpi_put_repeated(out, ' ', GAP + width - strlen(cell));
    tpi_put(out, cell);
}

static void end_line(tpi_text *out) {
    while (out->length && out->data[out->length - 1] == ' ')
        tpi_text_cut(out, out->length - 1);
    tpi_put(out, "\n");
}

static bool has_cells(const stored_row *row) {
    for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++)
        if (row->cells[i])
            return true;
    return false;
}

/* Starts the line that holds the figures of a long name. Gives the width that it used. */
static size_t put_second_line(tpi_text *out, const stored_row *row, size_t names) {
    tpi_indent below = {row->indent.depth + 1, row->indent.more, false};
    if (below.depth <= TPI_DRAWN_LEVELS)
        below.more = (below.more & ~(1U << below.depth)) | (uint32_t)row->indent.has_children
                                                               << below.depth;
    below.depth = TPI_MIN(below.depth, names / 3);
    end_line(out);
    return put_guides(out, &below, false);
}

static void put_row(const tpi_table *table, const stored_row *row, size_t names, tpi_text *out) {
    tpi_put(out, row->label);
    if (has_cells(row)) {
        size_t used = row->width > names ? put_second_line(out, row, names) : row->width;
        tpi_put_repeated(out, ' ', names - used);
        const char *cell = row->cells;
        for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++, cell += strlen(cell) + 1)
            put_cell(out, cell, table->widths[i]);
        if (table->has_bars)
            put_bar(out, row->bar);
    }
    end_line(out);
}

static void put_heading(const tpi_table *table, size_t names, bool colour, tpi_text *out) {
    size_t width = tpi_text_width(table->title);
    tpi_printf(out, "\n%s%s%s", colour ? "\033[1m" : "", table->title, width > names ? "\n" : "");
    tpi_put_repeated(out, ' ', width > names ? names : names - width);
    for (size_t i = 0; i < TPI_TABLE_COLUMNS; i++)
        put_cell(out, table->headings[i], table->widths[i]);
    tpi_put(out, colour ? "\033[0m" : "");
    end_line(out);
}

bool tpi_table_finish(tpi_table *table, bool colour, tpi_text *out) {
    size_t names = table->pool.failed ? 0 : lay_out(table);
    bool whole = !table->pool.failed;
    if (whole && table->first) {
        put_heading(table, names, colour, out);
        for (const stored_row *row = table->first; row; row = row->next)
            put_row(table, row, names, out);
    }
    tpi_pool_release(&table->pool);
    return whole;
}
