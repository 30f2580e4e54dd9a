/* Where communication time went, and what each communicator did last. */
#include "base/sort.h"
#include "core/text/sections.h"

#include <string.h>

/* Past this many, the communicators with the least time share a row. */
enum { COMMUNICATORS_SHOWN = 12, RECENT_SHOWN = 8, NOTE_BYTES = 56 };
enum { CALLS, BYTES, MIN, MEAN, MAX, IMBALANCE, RANK, SHARE };

typedef struct total {
    const tpi_communicator *communicator;
    uint64_t calls, bytes;
    double seconds; /* the mean over its ranks */
} total;

static const char *name_of(const tpi_communicator *communicator) {
    return *communicator->name ? communicator->name : communicator->id;
}

static total total_of(const tpi_communicator *communicator) {
    total sum = {.communicator = communicator};
    for (size_t i = 0; i < communicator->operation_count; i++) {
        const tpi_operation *operation = &communicator->operations[i];
        sum.calls += operation->calls;
        sum.bytes += operation->bytes;
        sum.seconds += tpi_figure(operation->seconds.avg) * (double)operation->ranks;
    }
    sum.seconds /= (double)TPI_MAX(communicator->ranks, (uint64_t)1);
    return sum;
}

static int by_total_time(const void *left, const void *right, const void *unused) {
    const total *a = left, *b = right;
    (void)unused;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return strcmp(a->communicator->id, b->communicator->id);
}

static int by_longest_time(const void *left, const void *right, const void *unused) {
    const tpi_operation *a = left, *b = right;
    double first = tpi_figure(a->seconds.max), second = tpi_figure(b->seconds.max);
    (void)unused;
    return first == second ? strcmp(a->name, b->name) : first > second ? -1 : 1;
}

static tpi_indent place_among(size_t i, size_t count) {
    return (tpi_indent){.depth = 1, .more = i + 1 < count ? 2 : 0};
}

static tpi_row row_of(const char *name, uint64_t calls, uint64_t bytes) {
    return (tpi_row){.name = name,
                     .cells = {[CALLS] = tpi_count_cell(calls),
                               [BYTES] = bytes ? tpi_bytes_cell((double)bytes) : (tpi_cell){""}}};
}

static void add_operations(tpi_page *page, tpi_table *table, const tpi_communicator *communicator) {
    size_t count = communicator->operation_count;
    tpi_operation *operations = TPI_NEW(&page->scratch, tpi_operation, count);
    if (!operations || !count)
        return;
    memcpy(operations, communicator->operations, count * sizeof *operations);
    tpi_sort(operations, count, sizeof *operations, by_longest_time, NULL);
    for (size_t i = 0; i < count; i++) {
        const tpi_operation *operation = &operations[i];
        tpi_row row = row_of(operation->name, operation->calls, operation->bytes);
        row.indent = place_among(i, count);
        tpi_spread_cells(page, row.cells + MIN, &operation->seconds, tpi_time_cell,
                         operation->ranks > 1);
        row.cells[SHARE] =
            tpi_share_cell(tpi_share(operation->seconds.max, page->whole->meta.seconds.max));
        tpi_table_add(table, &row);
    }
}

static void add_communicator(tpi_page *page, tpi_table *table, const total *sum) {
    const tpi_communicator *c = sum->communicator;
    char note[NOTE_BYTES];
    tpi_row row = row_of(name_of(c), sum->calls, sum->bytes);
    row.indent.has_children = c->operation_count;
    row.note = c->folded
                   ? tpi_format(note, sizeof note, " (%s records)", tpi_count_cell(c->folded).text)
                   : tpi_format(note, sizeof note, " (%s rank%s%s)", tpi_count_cell(c->size).text,
                                tpi_plural(c->size), c->freed ? ", freed" : "");
    if (sum->calls)
        row.cells[MEAN] = tpi_time_cell(sum->seconds);
    tpi_table_add(table, &row);
    add_operations(page, table, c);
}

/* They may have different ranks, so their times do not add up. */
static void add_others(tpi_table *table, const total *totals, size_t count) {
    total sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum.calls += totals[i].calls;
        sum.bytes += totals[i].bytes;
    }
    char note[NOTE_BYTES];
    tpi_row row = row_of("Other", sum.calls, sum.bytes);
    row.note = tpi_format(note, sizeof note, " (%zu communicators)", count);
    tpi_table_add(table, &row);
}

/* Every rank has an MPI_COMM_SELF, and most never use it. */
static bool is_worth_a_row(const total *sum) {
    return sum->calls || sum->communicator->size != 1;
}

void tpi_write_communicators(tpi_page *page) {
    const tpi_profile *profile = page->whole;
    total *totals = TPI_NEW(&page->scratch, total, profile->communicator_count);
    if (!totals)
        return;
    size_t count = 0;
    for (size_t i = 0; i < profile->communicator_count; i++) {
        totals[count] = total_of(&profile->communicators[i]);
        count += is_worth_a_row(&totals[count]);
    }
    tpi_sort(totals, count, sizeof *totals, by_total_time, NULL);
    bool fold = page->options.threshold > 0 && count > COMMUNICATORS_SHOWN + 1;
    size_t shown = fold ? COMMUNICATORS_SHOWN : count;
    tpi_table table = {.title = "Communicators",
                       .headings = {"calls", "bytes", "min",
                                    profile->meta.ranks > 1 ? "mean" : "time", "max", "imb.",
                                    "rank", "% run"}};
    for (size_t i = 0; i < shown; i++)
        add_communicator(page, &table, &totals[i]);
    if (fold)
        add_others(&table, totals + shown, count - shown);
    tpi_page_table(page, &table);
}

static void add_recent(tpi_table *table, const tpi_communicator *communicator) {
    size_t count = communicator->recent_count;
    char note[NOTE_BYTES];
    tpi_row heading = {.name = name_of(communicator),
                       .note =
                           tpi_format(note, sizeof note, ", on rank %d", communicator->job_rank)};
    tpi_table_add(table, &heading);
    for (size_t i = 0; i < count; i++) {
        const tpi_recent_operation *operation = &communicator->recent[i];
        if (i + RECENT_SHOWN < count && !operation->in_progress)
            continue;
        tpi_row row = {.indent = place_among(i, count),
                       .name = operation->name,
                       .note = operation->in_progress ? " (in progress)" : NULL,
                       .cells = {tpi_time_cell(operation->start), tpi_time_cell(operation->seconds),
                                 tpi_bytes_cell((double)operation->bytes),
                                 tpi_rank_cell(operation->peer)}};
        /* They are known only once MPI has accepted the arguments. */
        if (operation->in_progress && !operation->bytes)
            row.cells[2] = (tpi_cell){""};
        tpi_table_add(table, &row);
    }
}

void tpi_write_recent_operations(tpi_page *page, bool only_busy) {
    tpi_table table = {.title = "Latest operations",
                       .headings = {"began", "took", "bytes", "peer"}};
    for (size_t i = 0; i < page->whole->communicator_count; i++) {
        const tpi_communicator *c = &page->whole->communicators[i];
        if (tpi_communicator_is_busy(c) || (!only_busy && !c->freed && c->recent_count))
            add_recent(&table, c);
    }
    tpi_page_table(page, &table);
}
