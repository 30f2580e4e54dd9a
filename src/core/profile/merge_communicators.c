/* Merges each communicator's ranks into one record. */
#include "base/compiler.h"
#include "core/profile/merge_rows.h"

static void combine_operation(tpi_merger *m, void *into, const void *from, bool fresh) {
    tpi_operation *operation = into;
    const tpi_operation *other = from;
    (void)m, (void)fresh;
    tpi_merge_spread(&operation->seconds, operation->ranks, &other->seconds, other->ranks);
    operation->calls += other->calls;
    operation->bytes += other->bytes;
    operation->ranks += other->ranks;
}

static bool has_better_view(const tpi_communicator *other, const tpi_communicator *than) {
    bool busy = tpi_communicator_is_busy(other);
    return busy != tpi_communicator_is_busy(than) ? busy : other->job_rank < than->job_rank;
}

static void take_view(tpi_merger *m, tpi_communicator *into, const tpi_communicator *other) {
    size_t count = other->recent_count;
    into->job_rank = other->job_rank;
    into->rank = other->rank;
    into->recent = tpi_merge_array(m, other->recent, count, count, sizeof *into->recent);
    into->recent_count = into->recent ? count : 0;
    for (size_t i = 0; i < into->recent_count; i++)
        into->recent[i].name = tpi_merge_string(m, other->recent[i].name);
}

static void combine_communicator(tpi_merger *m, void *row, const void *from, bool fresh) {
    static const tpi_row_kind kind = {.bytes = sizeof(tpi_operation), .combine = combine_operation};
    tpi_communicator *into = row;
    const tpi_communicator *other = from;
    if (fresh || !*into->parent)
        into->parent = tpi_merge_string(m, other->parent);
    if (fresh || !*into->made_by)
        into->made_by = tpi_merge_string(m, other->made_by);
    if (fresh || other->renames > into->renames) {
        into->name = tpi_merge_string(m, other->name);
        into->renames = other->renames;
    }
    if (fresh || has_better_view(other, into))
        take_view(m, into, other);
    tpi_merge_spread(&into->made_bytes, into->ranks, &other->made_bytes, other->ranks);
    tpi_merge_spread(&into->freed_bytes, into->ranks, &other->freed_bytes, other->ranks);
    into->size = TPI_MAX(into->size, other->size);
    into->ranks += other->ranks;
    into->folded += other->folded;
    into->freed = other->freed && (fresh || into->freed);
    into->operations = tpi_merge_rows(m, &kind, into->operations, &into->operation_count,
                                      other->operations, other->operation_count);
}

void tpi_merge_communicators(tpi_merger *merger, tpi_profile *into, const tpi_profile *other) {
    static const tpi_row_kind kind = {.bytes = sizeof(tpi_communicator),
                                      .combine = combine_communicator};
    into->communicators =
        tpi_merge_rows(merger, &kind, into->communicators, &into->communicator_count,
                       other->communicators, other->communicator_count);
}
