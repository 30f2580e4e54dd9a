#include "addons/mpi/call.h"

#define NAME(Name, ...) "MPI_" #Name,
const char *const tpi_operation_names[TPI_OPERATIONS] = {TPI_CALLS(NAME)};

static unsigned timer_slots[TPI_OPERATIONS];

static void charge_to(tpi_call *call, tpi_comm *record) {
    call->record = record;
    call->serial = TPI_LOAD(record->serial);
}

void tpi_call_on(tpi_call *call, MPI_Comm handle, int peer) {
    tpi_comm *record = tpi_comm_find(handle);
    call->peer = TPI_MAX(peer, -1);
    if (TPI_LIKELY(record))
        charge_to(call, record);
    else
        call->handle = handle;
}

/* A polling loop keeps one entry, and an entry that is in progress is never overwritten: those are
 * what explain a hang. NULL if all are in progress. */
static tpi_recent *next_entry(tpi_comm *record, const tpi_call *call) {
    tpi_recent *entry = &record->recent[record->newest];
    if (call->polls && entry->operation == call->operation && entry->ticks >= 0)
        return entry;
    for (int i = 0; i < TPI_RECENT; i++) {
        record->newest = (record->newest + 1) % TPI_RECENT;
        if (TPI_LIKELY(record->recent[record->newest].ticks >= 0))
            return &record->recent[record->newest];
    }
    return NULL;
}

static void note_start(tpi_call *call) {
    tpi_comm *record = call->record;
    tpi_comm_lock(record);
    tpi_recent *entry = record->serial == call->serial ? next_entry(record, call) : NULL;
    if (entry) {
        TPI_STORE(entry->start, 0);
        TPI_PUBLISH(entry->operation, call->operation);
        TPI_PUBLISH(entry->peer, call->peer);
        TPI_PUBLISH(entry->bytes, 0);
        TPI_PUBLISH(entry->ticks, -1);
        TPI_PUBLISH(entry->start, call->start);
    }
    tpi_comm_unlock(record);
    call->recent = entry;
}

void tpi_call_begin(tpi_call *call) {
    if (!call->counted)
        return;
    call->start = tpi_mpi_core->begin(&timer_slots[call->operation],
                                      tpi_operation_names[call->operation], &call->timer);
    call->recent = NULL;
    if (TPI_LIKELY(call->handle == MPI_COMM_NULL))
        note_start(call);
}

bool tpi_call_stop(tpi_call *call, int result) {
    if (call->counted)
        call->end = tpi_mpi_core->end(call->timer);
    if (TPI_UNLIKELY(call->handle != MPI_COMM_NULL) && result == MPI_SUCCESS) {
        charge_to(call, tpi_comm_adopt(call->handle));
        if (call->counted)
            note_start(call);
    }
    return result == MPI_SUCCESS;
}

void tpi_call_end(tpi_call *call) {
    if (!call->counted)
        return;
    tpi_comm *record = call->record;
    int64_t ticks = TPI_MAX(call->end - call->start, 0);
    tpi_totals totals = {1, call->bytes, ticks};
    tpi_comm_lock(record);
    bool is_kept = record->serial == call->serial;
    if (TPI_LIKELY(is_kept)) {
        if (call->recent) {
            TPI_STORE(call->recent->bytes, call->bytes);
            TPI_PUBLISH(call->recent->ticks, ticks);
        }
        tpi_totals_add(&record->totals[call->operation], totals);
    }
    tpi_comm_unlock(record);
    if (TPI_UNLIKELY(!is_kept) && call->recent)
        tpi_comms_add_to_older(call->operation, totals);
}
