#include "command/diff/tables.h"

#include <math.h>
#include <string.h>

enum { PATH_BYTES = 44, LARGE_FACTOR = 11, MOST_COLUMNS = 6 };
/* What a column shows of a change: one of its sides, or one of these. */
enum { BY = TPI_SIDES, GROWTH };

typedef struct change_table {
    const char *title;
    int ranking;
    struct {
        const char *heading;
        int change, part;
    } columns[MOST_COLUMNS];
} change_table;

#define FOUR_COLUMNS(first, change)                                                                \
    {first, change, TPI_BEFORE}, {"after", change, TPI_AFTER}, {"change", change, BY}, {           \
        "%", change, GROWTH                                                                        \
    }
#define THREE_COLUMNS(first, change)                                                               \
    {first, change, TPI_BEFORE}, {"after", change, TPI_AFTER}, {                                   \
        "%", change, GROWTH                                                                        \
    }
#define ONE_SIDE(side)                                                                             \
    {"calls", TPI_CHANGE_CALLS, side}, {"inclusive", TPI_INCLUSIVE, side}, {                       \
        "exclusive", TPI_EXCLUSIVE, side                                                           \
    }

tpi_cell tpi_change_cell(const tpi_change *change, tpi_unit unit) {
    tpi_cell cell = {""};
    if (change->by != 0)
        tpi_format(cell.text, sizeof cell.text, "%c%s", change->by > 0 ? '+' : '-',
                   tpi_cell_in(unit, fabs(change->by)).text);
    return cell;
}

tpi_cell tpi_growth_cell(const tpi_change *change) {
    tpi_cell cell = {""};
    if (change->factor >= LARGE_FACTOR)
        tpi_format(cell.text, sizeof cell.text, "x%.3g", change->factor);
    else if (fabs(change->factor - 1) < 0.0005)
        tpi_format(cell.text, sizeof cell.text, "0.0%%");
    else if (change->factor >= 0)
        tpi_format(cell.text, sizeof cell.text, "%+.1f%%", (change->factor - 1) * 100);
    return cell;
}

static tpi_cell cell_of(const tpi_change *change, int part, tpi_unit unit) {
    return part == GROWTH ? tpi_growth_cell(change)
           : part == BY   ? tpi_change_cell(change, unit)
                          : tpi_cell_in(unit, change->sides[part]);
}

static tpi_row row_of(const change_table *layout, const tpi_timer_change *timer) {
    tpi_row row = {.name = timer->name, .note = timer->maybe_in_other ? " *" : NULL};
    for (size_t i = 0; i < MOST_COLUMNS && layout->columns[i].heading; i++) {
        int which = layout->columns[i].change;
        const tpi_change *change = &timer->of[which];
        tpi_unit unit = which < TPI_METRIC_COUNT    ? tpi_metrics[which].unit
                        : which == TPI_CHANGE_CALLS ? TPI_NUMBER
                                                    : TPI_SECONDS;
        if (layout->ranking != TPI_RANK_BY_RATE ||
            fmin(change->sides[TPI_BEFORE], change->sides[TPI_AFTER]) >= 0)
            row.cells[i] = cell_of(change, layout->columns[i].part, unit);
    }
    return row;
}

/* A long path keeps its end, which says the most. */
static void put_path(tpi_text *out, const tpi_comparison *c, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t count = tpi_comparison_path(c, timer, names), first = count, bytes = 0;
    while (first && ((bytes += strlen(names[first - 1]) + 1) <= PATH_BYTES || first == count))
        first--;
    for (size_t i = first; i < count; i++)
        tpi_printf(out, "%s%s", i > first ? "/" : first ? ".../" : "", names[i]);
}

static void add_row(tpi_table *table, tpi_row row, tpi_text *name) {
    row.name = tpi_text_string(name);
    table->pool.failed |= name->failed;
    tpi_table_add(table, &row);
    tpi_text_cut(name, 0);
}

static void finish(const tpi_diff_page *page, tpi_table *table, size_t rows, tpi_text *name) {
    tpi_text_release(name);
    page->out->failed |= !tpi_table_finish(table, page->colour, page->out);
    if (page->top && rows > page->top)
        tpi_printf(page->out, "... and %zu more (--top 0 shows all)\n", rows - page->top);
}

/* Gives whether it had any timer. */
static bool write_timers(const tpi_diff_page *page, const change_table *layout) {
    const tpi_comparison *c = page->comparison;
    const tpi_ranking *order = &c->rankings[layout->ranking];
    tpi_table table = {.title = layout->title};
    tpi_text name = {0};
    bool marked = false;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        table.headings[i] = layout->columns[i].heading;
    if (layout->ranking == TPI_RANK_FAILURES && c->total.fails) {
        tpi_put(&name, c->total.name);
        add_row(&table, row_of(layout, &c->total), &name);
    }
    for (size_t i = 0; i < order->count && (!page->top || i < page->top); i++) {
        size_t timer = order->rows[i];
        marked |= c->timers[timer].maybe_in_other;
        put_path(&name, c, timer);
        add_row(&table, row_of(layout, &c->timers[timer]), &name);
    }
    finish(page, &table, order->count, &name);
    if (marked)
        tpi_put(page->out, "* The log that lacks it may have folded it into \"Other\".\n");
    return order->count > 0;
}

static void write_memory(const tpi_diff_page *page) {
    const tpi_comparison *c = page->comparison;
    tpi_table table = {"Peak memory", .headings = {"before", "after", "change", "%"}};
    tpi_text name = {0};
    size_t count = 0;
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *memory = &c->memory[i];
        if (memory->peak.by == 0 || (++count > page->top && page->top))
            continue;
        tpi_row row = {0};
        for (int part = TPI_BEFORE; part <= GROWTH; part++)
            row.cells[part] = cell_of(&memory->peak, part, TPI_BYTES);
        tpi_printf(&name, "%s%s", memory->arena ? memory->arena : "resident in the process",
                   memory->name ? ": " : "");
        if (memory->timer != TPI_NONE)
            put_path(&name, c, memory->timer);
        else if (memory->name)
            tpi_put(&name, memory->name);
        add_row(&table, row, &name);
    }
    finish(page, &table, count, &name);
}

void tpi_write_rankings(const tpi_diff_page *page) {
    static const change_table tables[] = {
        {"Exclusive time",
         TPI_EXCLUSIVE,
         {FOUR_COLUMNS("before", TPI_EXCLUSIVE),
          {"inclusive", TPI_INCLUSIVE, BY},
          {"%", TPI_INCLUSIVE, GROWTH}}},
        {"Time per call, per step",
         TPI_RANK_BY_RATE,
         {THREE_COLUMNS("call before", TPI_CHANGE_PER_CALL),
          THREE_COLUMNS("step before", TPI_CHANGE_PER_STEP)}},
        {"Calls", TPI_RANK_BY_CALLS, {FOUR_COLUMNS("before", TPI_CHANGE_CALLS)}},
        {"Appeared", TPI_RANK_APPEARED, {ONE_SIDE(TPI_AFTER)}},
        {"Went", TPI_RANK_WENT, {ONE_SIDE(TPI_BEFORE)}},
    };
    bool changed = false;
    for (size_t i = 0; i < TPI_COUNT(tables); i++)
        changed |= write_timers(page, &tables[i]);
    for (int m = TPI_FIRST_READ; m < TPI_METRIC_COUNT; m++)
        changed |=
            write_timers(page, &(change_table){tpi_metrics[m].key, m, {FOUR_COLUMNS("before", m)}});
    if (!changed)
        tpi_put(page->out, "\nNo timer changed.\n");
    write_memory(page);
}

void tpi_write_failures(const tpi_diff_page *page) {
    const char *first = page->comparison->allows_for_steps ? "expected" : "before";
    write_timers(page, &(change_table){"Over the limit (inclusive)",
                                       TPI_RANK_FAILURES,
                                       {FOUR_COLUMNS(first, TPI_CHANGE_EXPECTED)}});
}
