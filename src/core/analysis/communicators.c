/* Where communication time went. */
#include "core/analysis/analysis.h"

#include <string.h>

/* Past this many, the communicators with the least time share a row. */
enum { COMMUNICATORS_SHOWN = 6 };
/* Likewise a communicator's operations, and fewer where the tree of timers is a list of them. One
 * with this share of the run always keeps its row. */
enum { OPERATIONS_SHOWN = 6, FEWER_OPERATIONS = 3 };
#define LARGE_SHARE 10.0

typedef struct traffic {
    double calls, bytes;
    double seconds; /* the mean over a communicator's ranks */
} traffic;

static bool is_named(const tpi_operation *operation, const char *start) {
    return strncmp(operation->name, start, strlen(start)) == 0;
}

/* Of what MPI_Start moved, the share that was received: all, half or none. */
static double started_share(const tpi_communicator *c) {
    bool receives = false, sends = false;
    for (const tpi_operation *one = c->operations; one < c->operations + c->operation_count;
         one++) {
        bool is_receive = is_named(one, "MPI_Recv_init");
        receives |= is_receive;
        sends |= !is_receive && strstr(one->name, "_init");
    }
    return receives ? (sends ? 0.5 : 1) : 0;
}

/* A message counts at its sender. Where a profile does not say what was received, the name does;
 * a call that does both is taken to receive as much as it sends. */
static double bytes_counted_once(const tpi_communicator *c, const tpi_operation *operation) {
    static const char *const receives[] = {"MPI_Recv", "MPI_Irecv", "MPI_Mrecv", "MPI_Imrecv"};
    if (TPI_LACKS(operation, bytes))
        return TPI_ABSENT;
    if (!TPI_LACKS(operation, received_bytes))
        return (double)(operation->bytes - TPI_MIN(operation->received_bytes, operation->bytes));
    double share = is_named(operation, "MPI_Start") ? started_share(c) : 0;
    if (is_named(operation, "MPI_Sendrecv") || is_named(operation, "MPI_Isendrecv"))
        share = 0.5;
    for (size_t i = 0; i < TPI_COUNT(receives); i++)
        share = is_named(operation, receives[i]) ? 1 : share;
    return (double)operation->bytes * (1 - share);
}

static traffic traffic_of(const tpi_communicator *communicator) {
    double none = communicator->operation_count ? TPI_ABSENT : 0;
    traffic sum = {none, none, TPI_ABSENT};
    for (size_t i = 0; i < communicator->operation_count; i++) {
        const tpi_operation *operation = &communicator->operations[i];
        double weight = (double)operation->ranks / (double)TPI_MAX(communicator->ranks, 1U);
        sum.calls = tpi_plus(sum.calls, TPI_KNOWN(operation, calls));
        sum.bytes = tpi_plus(sum.bytes, bytes_counted_once(communicator, operation));
        if (operation->seconds.measured && operation->ranks)
            sum.seconds = tpi_plus(sum.seconds, tpi_mean(&operation->seconds) * weight);
    }
    return sum;
}

static void add_traffic(const tpi_analysis *a, tpi_line *line, traffic part, uint64_t ranks) {
    double *of = line->of, all = (double)TPI_MAX(a->whole->meta.ranks, 1U);
    of[TPI_COL_CALLS] = tpi_plus(of[TPI_COL_CALLS], part.calls);
    of[TPI_COL_BYTES] = tpi_plus(of[TPI_COL_BYTES], part.bytes);
    if (part.seconds < 0)
        return;
    of[TPI_COL_MEAN] = tpi_plus(of[TPI_COL_MEAN], part.seconds);
    double present = ranks ? TPI_MIN((double)ranks / all, 1.0) : 1;
    of[TPI_COL_SHARE] = tpi_share_of_run(a, of[TPI_COL_MEAN] * present);
}

/* The small ones go last. Gives how many of `order` keep a row: a lone small one does, unless it
 * would print as 0.0 %. */
static size_t fold(const tpi_analysis *a, const tpi_branch *branches, tpi_ranking order) {
    size_t large = 0;
    for (size_t i = 0; i < order.count; i++) {
        size_t row = order.rows[i];
        if (branches[row].size < tpi_smallest_seconds(a))
            continue;
        memmove(order.rows + large + 1, order.rows + large, (i - large) * sizeof row);
        order.rows[large++] = row;
    }
    bool is_lone = large + 1 == order.count &&
                   tpi_share_of_run(a, branches[order.rows[large]].key) >= TPI_LEAST_PRINTED_SHARE;
    return large + is_lone;
}

static void add_operations(tpi_analysis *a, tpi_sheet *sheet, const tpi_communicator *c,
                           size_t most) {
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, c->operation_count);
    for (size_t i = 0; branches && i < c->operation_count; i++) {
        const tpi_operation *one = &c->operations[i];
        tpi_spread seconds = tpi_spread_over_all(one->seconds, one->ranks, c->ranks);
        branches[i] =
            (tpi_branch){one->name, TPI_NONE, tpi_figure(seconds.avg), tpi_figure(seconds.max)};
    }
    tpi_ranking order = tpi_rank(&a->pool, branches, c->operation_count, 0);
    size_t shown = TPI_MAX(fold(a, branches, order), (size_t)1);
    while (most < shown && tpi_share_of_run(a, branches[order.rows[most]].key) >= LARGE_SHARE)
        most++;
    shown = a->options.threshold > 0 && shown > most + 1 ? most : shown;
    tpi_line *line = NULL;
    for (size_t i = 0; i < order.count && (i < shown || shown + 1 < order.count); i++) {
        const tpi_operation *one = &c->operations[order.rows[i]];
        tpi_spread seconds = tpi_spread_over_all(one->seconds, one->ranks, c->ranks);
        if (i <= shown)
            line = tpi_line_add(a, sheet, i < shown ? one->name : "Other", TPI_NONE);
        line->indent.depth = 1;
        line->folded += i >= shown;
        add_traffic(a, line,
                    (traffic){tpi_calls_per_rank(TPI_KNOWN(one, calls), one->ranks),
                              i < shown ? TPI_KNOWN(one, bytes) : bytes_counted_once(c, one),
                              tpi_mean(&seconds)},
                    c->ranks);
        if (i < shown)
            tpi_line_spread(a, line, &seconds, TPI_MAX(c->ranks, one->ranks) > 1);
    }
}

/* Every rank has an MPI_COMM_SELF, and most never use it. Others are seldom made for nothing, so a
 * report of everything has them. */
static tpi_branch branch_of(const tpi_analysis *a, const tpi_communicator *c) {
    traffic sum = traffic_of(c);
    double ranks = (double)TPI_MAX(a->whole->meta.ranks, 1U), longest = tpi_figure(sum.seconds);
    bool is_listed = sum.calls != 0 || (c->size != 1 && a->options.threshold <= 0);
    for (size_t i = 0; i < c->operation_count; i++)
        longest = TPI_MAX(longest, tpi_figure(c->operations[i].seconds.max));
    double mean = tpi_figure(sum.seconds) * TPI_MIN((double)c->ranks / ranks, 1.0);
    return (tpi_branch){c->id, TPI_NONE, is_listed ? mean : -1, longest};
}

/* Folded ones may have different ranks, so their line is over all of the job's. */
static void add_other(tpi_analysis *a, tpi_sheet *sheet, const tpi_branch *branches,
                      const size_t *rows, size_t count) {
    uint64_t ranks = a->whole->meta.ranks;
    tpi_line *line = tpi_line_add(a, sheet, "Other", TPI_NONE);
    line->folded = count;
    for (size_t i = 0; i < count; i++) {
        traffic sum = traffic_of(&a->whole->communicators[rows[i]]);
        sum.seconds = sum.seconds < 0 ? TPI_ABSENT : branches[rows[i]].key;
        add_traffic(a, line, sum, ranks);
    }
    line->of[TPI_COL_CALLS] = tpi_calls_per_rank(line->of[TPI_COL_CALLS], ranks);
}

tpi_sheet tpi_analyse_communicators(tpi_analysis *a) {
    const tpi_communicator *all = a->whole->communicators;
    size_t total = a->whole->communicator_count;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, total);
    for (size_t i = 0; branches && i < total; i++)
        branches[i] = branch_of(a, &all[i]);
    tpi_ranking order = tpi_rank(&a->pool, branches, total, 0);
    size_t shown = TPI_MIN(TPI_MAX(fold(a, branches, order), (size_t)1), order.count);
    if (a->options.threshold > 0 && shown > COMMUNICATORS_SHOWN + 1)
        shown = COMMUNICATORS_SHOWN;
    size_t most = tpi_folds_without_timers(a) ? FEWER_OPERATIONS : OPERATIONS_SHOWN;
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < shown; i++) {
        const tpi_communicator *c = &all[order.rows[i]];
        traffic sum = traffic_of(c);
        sum.calls = tpi_calls_per_rank(sum.calls, c->ranks);
        add_traffic(a, tpi_line_add(a, &sheet, tpi_communicator_title(c), order.rows[i]), sum,
                    c->ranks);
        add_operations(a, &sheet, c, most);
    }
    if (shown + 1 < order.count)
        add_other(a, &sheet, branches, order.rows + shown, order.count - shown);
    tpi_sheet_draw(&sheet);
    return sheet;
}
