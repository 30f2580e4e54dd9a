#include "addons/mpi/call.h"

#include "addons/mpi/payload.h"

#define NAME(Name, ...) "MPI_" #Name,
const char *const tpi_operation_names[TPI_OPERATIONS] = {TPI_CALLS(NAME)};

static unsigned timer_slots[TPI_OPERATIONS];

TPI_THREAD_LOCAL tpi_meter tpi_call_meter;

void tpi_call_start_meter(tpi_call *call) {
    call->own_ticks = 0;
    call->own_start = tpi_mpi_core->meter_start();
}

TPI_INLINE void resume_meter(tpi_call *call) {
    if (TPI_UNLIKELY(call->is_metered))
        call->own_start = tpi_mpi_core->meter_start();
}

TPI_INLINE void stop_meter(tpi_call *call) {
    if (TPI_UNLIKELY(call->is_metered))
        call->own_ticks += tpi_mpi_core->meter_stop(call->own_start);
}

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
    stop_meter(call);
    if (!call->counted)
        return;
    call->start = tpi_mpi_core->begin(&timer_slots[call->operation],
                                      tpi_operation_names[call->operation], &call->timer);
    resume_meter(call);
    call->recent = NULL;
    if (TPI_LIKELY(call->handle == MPI_COMM_NULL))
        note_start(call);
    stop_meter(call);
}

bool tpi_call_stop(tpi_call *call, int result) {
    if (call->counted)
        call->end = tpi_mpi_core->end(call->timer);
    resume_meter(call);
    if (TPI_UNLIKELY(call->handle != MPI_COMM_NULL) && result == MPI_SUCCESS) {
        charge_to(call, tpi_comm_adopt(call->handle));
        if (call->counted)
            note_start(call);
    }
    return result == MPI_SUCCESS;
}

/* Under the record's lock. False if that needs the registry. */
TPI_INLINE bool add_in_place(tpi_comm *record, uint64_t serial, int operation, tpi_totals more) {
    tpi_totals *totals = tpi_comm_totals(record, (unsigned)operation);
    if (TPI_UNLIKELY(!totals || record->serial != serial))
        return false;
    tpi_totals_add(totals, more);
    return true;
}

TPI_INLINE void count_call(tpi_call *call) {
    tpi_comm *record = call->record;
    tpi_totals more = {1, call->bytes, call->received, TPI_MAX(call->end - call->start, 0)};
    tpi_comm_lock(record);
    if (TPI_LIKELY(call->recent && record->serial == call->serial)) {
        TPI_STORE(call->recent->bytes, more.bytes);
        TPI_PUBLISH(call->recent->ticks, more.ticks);
    }
    bool added = add_in_place(record, call->serial, call->operation, more);
    tpi_comm_unlock(record);
    if (TPI_UNLIKELY(!added))
        tpi_comm_count(record, call->serial, call->operation, more);
}

void tpi_call_end(tpi_call *call) {
    if (TPI_LIKELY(call->counted))
        count_call(call);
    stop_meter(call);
    if (TPI_UNLIKELY(call->is_metered))
        tpi_mpi_core->meter_add(&tpi_call_meter, call->own_ticks, TPI_METER_LONGEST);
}

void tpi_due_pay(const tpi_due *due, tpi_comm *record, uint64_t serial, const MPI_Status *status) {
    uint64_t bytes = tpi_arrived_bytes(status, due->room, due->is_message);
    if (!bytes || due->resets != TPI_LOAD(tpi_comms_resets))
        return;
    tpi_totals more = {.bytes = bytes, .received = due->is_message ? bytes : 0};
    tpi_comm_lock(record);
    if (due->recent && due->recent->start == due->start)
        TPI_BUMP(due->recent->bytes, bytes);
    bool added = add_in_place(record, serial, due->operation, more);
    tpi_comm_unlock(record);
    if (TPI_UNLIKELY(!added))
        tpi_comm_count(record, serial, due->operation, more);
}
