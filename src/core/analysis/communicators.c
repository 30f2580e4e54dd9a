/* Where communication time went. */
#include "core/analysis/analysis.h"

#include <string.h>

/* Past this many, the communicators with the least time share a row. */
enum { COMMUNICATORS_SHOWN = 12 };

typedef struct traffic {
    double calls, bytes;
    double seconds; /* the mean over a communicator's ranks */
} traffic;

/* Absent only if both are. */
static double plus(double sum, double part) {
    return sum < 0 && part < 0 ? TPI_ABSENT : tpi_figure(sum) + tpi_figure(part);
}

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
        sum.calls = plus(sum.calls, TPI_KNOWN(operation, calls));
        sum.bytes = plus(sum.bytes, bytes_counted_once(communicator, operation));
        if (operation->seconds.measured && operation->ranks)
            sum.seconds = plus(sum.seconds, tpi_mean(&operation->seconds) * weight);
    }
    return sum;
}

static void add_operations(tpi_analysis *a, tpi_sheet *sheet, const tpi_communicator *c) {
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, c->operation_count);
    for (size_t i = 0; branches && i < c->operation_count; i++)
        branches[i] = (tpi_branch){c->operations[i].name, TPI_NONE,
                                   tpi_figure(c->operations[i].seconds.max), 0};
    tpi_ranking order = tpi_rank(&a->pool, branches, c->operation_count, 0);
    for (size_t i = 0; i < order.count; i++) {
        const tpi_operation *operation = &c->operations[order.rows[i]];
        tpi_line *line = tpi_line_add(a, sheet, operation->name, TPI_NONE);
        line->indent = (tpi_indent){.depth = 1, .more = i + 1 < order.count ? 2 : 0};
        tpi_line_spread(a, line, &operation->seconds, operation->ranks > 1);
        line->of[TPI_COL_CALLS] = TPI_KNOWN(operation, calls);
        line->of[TPI_COL_BYTES] = TPI_KNOWN(operation, bytes);
        line->of[TPI_COL_SHARE] = tpi_share(line->of[TPI_COL_MAX], a->whole->meta.seconds.max);
    }
}

tpi_sheet tpi_analyse_communicators(tpi_analysis *a) {
    const tpi_communicator *all = a->whole->communicators;
    size_t total = a->whole->communicator_count;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, total);
    for (size_t i = 0; branches && i < total; i++) {
        /* Every rank has an MPI_COMM_SELF, and most never use it. */
        traffic sum = traffic_of(&all[i]);
        bool is_worth_a_row = sum.calls != 0 || all[i].size != 1;
        branches[i] =
            (tpi_branch){all[i].id, TPI_NONE, is_worth_a_row ? tpi_figure(sum.seconds) : -1, 0};
    }
    tpi_ranking order = tpi_rank(&a->pool, branches, total, 0);
    bool folds = a->options.threshold > 0 && order.count > COMMUNICATORS_SHOWN + 1;
    tpi_sheet sheet = {0};
    tpi_line *other = NULL;
    for (size_t i = 0; i < order.count; i++) {
        size_t row = order.rows[i];
        traffic sum = traffic_of(&all[row]);
        if (folds && i == COMMUNICATORS_SHOWN)
            other = tpi_line_add(a, &sheet, "Other", TPI_NONE);
        tpi_line *line =
            other ? other : tpi_line_add(a, &sheet, tpi_communicator_title(&all[row]), row);
        line->of[TPI_COL_CALLS] = plus(line->of[TPI_COL_CALLS], sum.calls);
        line->of[TPI_COL_BYTES] = plus(line->of[TPI_COL_BYTES], sum.bytes);
        /* Folded ones may have different ranks, so their times do not add up. */
        if (other) {
            other->folded++;
            continue;
        }
        line->of[TPI_COL_MEAN] = sum.seconds;
        line->indent.has_children = all[row].operation_count;
        add_operations(a, &sheet, &all[row]);
    }
    return sheet;
}
