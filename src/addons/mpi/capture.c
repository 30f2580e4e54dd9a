#include "addons/mpi/capture.h"

#include "addons/mpi/call.h"
#include "base/sort.h"

#include <string.h>

typedef struct capture {
    tpi_pool *pool;
    tpi_moment moment;
} capture;

static double seconds(const capture *c, int64_t ticks) {
    return (double)ticks * c->moment.tick_seconds;
}

static int by_start(const void *left, const void *right, const void *unused) {
    const tpi_recent *a = left, *b = right;
    (void)unused;
    return (a->start > b->start) - (a->start < b->start);
}

/* A call that is in progress counts up to now, as an open timer does. */
static void capture_recent(const capture *c, const tpi_comm *record, tpi_communicator *out,
                           tpi_totals *totals) {
    tpi_recent entries[TPI_RECENT];
    size_t count = 0;
    for (size_t i = 0; i < TPI_RECENT; i++)
        count += tpi_recent_read(&record->recent[i], &entries[count]);
    tpi_sort(entries, count, sizeof *entries, by_start, NULL);
    out->recent = TPI_NEW(c->pool, tpi_recent_operation, count);
    for (const tpi_recent *e = entries; out->recent && e < entries + count; e++) {
        int64_t ticks = e->ticks >= 0 ? e->ticks : TPI_MAX(c->moment.now - e->start, 0);
        out->recent[out->recent_count++] =
            (tpi_recent_operation){.name = tpi_operation_names[e->operation],
                                   .start = seconds(c, e->start - c->moment.start),
                                   .seconds = seconds(c, ticks),
                                   .bytes = e->bytes,
                                   .peer = e->peer,
                                   .in_progress = e->ticks < 0};
        if (e->ticks < 0)
            tpi_totals_add(&totals[e->operation], (tpi_totals){.calls = 1, .ticks = ticks});
    }
}

static void capture_operations(const capture *c, const tpi_comm *record, tpi_communicator *out) {
    tpi_totals totals[TPI_OPERATIONS] = {0};
    for (unsigned i = 0; i < TPI_OPERATIONS; i++) {
        const tpi_totals *live = tpi_comm_totals(record, i);
        if (live)
            totals[i] = (tpi_totals){TPI_LOAD(live->calls), TPI_LOAD(live->bytes),
                                     TPI_LOAD(live->received), TPI_LOAD(live->ticks)};
    }
    capture_recent(c, record, out, totals);
    size_t count = 0;
    for (size_t i = 0; i < TPI_OPERATIONS; i++)
        count += totals[i].calls || totals[i].bytes;
    out->operations = TPI_NEW(c->pool, tpi_operation, count);
    for (size_t i = 0; out->operations && i < TPI_OPERATIONS; i++)
        if (totals[i].calls || totals[i].bytes)
            out->operations[out->operation_count++] = (tpi_operation){
                .name = tpi_operation_names[i],
                .calls = totals[i].calls,
                .bytes = totals[i].bytes,
                .received_bytes = TPI_MIN(totals[i].received, totals[i].bytes),
                .seconds = tpi_spread_of(seconds(c, totals[i].ticks), c->moment.rank),
                .ranks = 1};
}

static const char *copy_of(const capture *c, const char *text, size_t most) {
    const char *copy = tpi_pool_text(c->pool, text, strnlen(text, most));
    return copy ? copy : "";
}

static tpi_communicator capture_record(const capture *c, const tpi_comm *record) {
    const tp_mpi_record *listed = &record->about.listed;
    int rank = c->moment.rank;
    tpi_communicator out = {.id = copy_of(c, listed->id, sizeof listed->id),
                            .parent = copy_of(c, listed->parent, sizeof listed->parent),
                            .name = copy_of(c, listed->name, sizeof listed->name),
                            .made_by = listed->made_by,
                            .renames = record->about.renames,
                            .size = (uint64_t)listed->size,
                            .ranks = 1,
                            .folded = (uint64_t)listed->folded,
                            .freed = listed->freed,
                            .made_bytes = tpi_spread_of((double)record->about.made_bytes, rank),
                            .freed_bytes = tpi_spread_of((double)record->about.freed_bytes, rank),
                            .job_rank = rank,
                            .rank = listed->rank};
    capture_operations(c, record, &out);
    return out;
}

void tpi_comms_capture(tpi_profile *profile, bool urgent) {
    bool locked = tpi_lock_take_unless_stuck(&tpi_comms_lock, urgent);
    const capture c = {&profile->pool, tpi_mpi_core->moment()};
    const tpi_comm **records = NULL;
    size_t count = tpi_comms_list(c.pool, &records);
    profile->communicators = TPI_NEW(c.pool, tpi_communicator, count);
    for (size_t i = 0; profile->communicators && i < count; i++) {
        tpi_communicator row = capture_record(&c, records[i]);
        if (row.size || row.operation_count)
            profile->communicators[profile->communicator_count++] = row;
    }
    if (locked)
        tpi_lock_drop(&tpi_comms_lock);
}
