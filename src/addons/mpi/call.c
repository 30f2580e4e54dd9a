#include "addons/mpi/call.h"

#include "addons/mpi/payload.h"

static unsigned timer_slots[TPI_OPERATIONS];

TPI_THREAD_LOCAL tpi_meter tpi_call_meter;
uint64_t tpi_uncounted_calls;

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
TPI_INLINE tpi_recent *next_entry(tpi_comm *record, const tpi_call *call) {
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

/* Under the record's lock. */
TPI_INLINE void fill_entry(tpi_call *call) {
    tpi_comm *record = call->record;
    tpi_recent *entry =
        TPI_LIKELY(record->serial == call->serial) ? next_entry(record, call) : NULL;
    if (TPI_LIKELY(entry)) {
        TPI_STORE(entry->start, 0);
        TPI_PUBLISH(entry->operation, call->operation);
        TPI_PUBLISH(entry->peer, call->peer);
        tpi_aim_store(&entry->aim, call->aim);
        TPI_PUBLISH(entry->polls, call->polls);
        TPI_PUBLISH(entry->bytes, 0);
        TPI_PUBLISH(entry->ticks, -1);
        TPI_PUBLISH(entry->start, call->start);
    }
    call->recent = entry;
}

TPI_NOINLINE static void note_start(tpi_call *call) {
    tpi_comm_lock(call->record);
    fill_entry(call);
    tpi_comm_unlock(call->record);
}

TPI_INLINE void begin_timer(tpi_call *call) {
    call->start = tpi_mpi_core->begin(&timer_slots[call->operation],
                                      tpi_operation_names[call->operation], &call->timer);
}

TPI_NOINLINE static void begin_in_general(tpi_call *call) {
    call->is_plain = false;
    stop_meter(call);
    if (!call->counted)
        return;
    begin_timer(call);
    call->recent = NULL;
    if (call->handle == MPI_COMM_NULL)
        note_start(call);
}

void tpi_call_begin(tpi_call *call) {
    if (TPI_UNLIKELY(!call->counted || call->is_metered || call->handle != MPI_COMM_NULL)) {
        begin_in_general(call);
        return;
    }
    call->is_plain = true;
    begin_timer(call);
    if (tpi_mpi_threaded)
        note_start(call);
    else
        fill_entry(call);
}

void tpi_call_stop_in_general(tpi_call *call, int result) {
    if (call->counted)
        call->end = tpi_mpi_core->end(call->timer);
    resume_meter(call);
    if (call->handle != MPI_COMM_NULL && result == MPI_SUCCESS) {
        charge_to(call, tpi_comm_adopt(call->handle));
        if (call->counted)
            note_start(call);
    }
}

/* Under the record's lock. False if that needs the registry. */
TPI_INLINE bool add_in_place(tpi_comm *record, uint64_t serial, int operation, tpi_totals more) {
    tpi_totals *totals = tpi_comm_totals(record, (unsigned)operation);
    if (TPI_UNLIKELY(!totals || record->serial != serial))
        return false;
    tpi_totals_add(totals, more);
    return true;
}

TPI_INLINE tpi_totals totals_of(const tpi_call *call) {
    return (tpi_totals){1, call->bytes, call->received, TPI_MAX(call->end - call->start, 0)};
}

/* Likewise. */
TPI_INLINE bool count_in_place(const tpi_call *call) {
    tpi_comm *record = call->record;
    tpi_recent *recent = call->recent;
    tpi_totals more = totals_of(call);
    if (TPI_UNLIKELY(record->serial != call->serial))
        return false;
    if (TPI_LIKELY(recent)) {
        TPI_STORE(recent->bytes, more.bytes);
        TPI_PUBLISH(recent->ticks, more.ticks);
    }
    if (!call->polls)
        TPI_STORE(record->moved_at, call->end);
    return add_in_place(record, record->serial, call->operation, more);
}

TPI_NOINLINE static void end_in_general(tpi_call *call) {
    if (TPI_LIKELY(call->counted)) {
        tpi_comm_lock(call->record);
        bool added = count_in_place(call);
        tpi_comm_unlock(call->record);
        if (TPI_UNLIKELY(!added))
            tpi_comm_count(call->record, call->serial, call->operation, totals_of(call));
    } else if (!call->polls) {
        TPI_BUMP(tpi_uncounted_calls, 1);
    }
    stop_meter(call);
    if (TPI_UNLIKELY(call->is_metered))
        tpi_mpi_core->meter_add(&tpi_call_meter, call->own_ticks, TPI_METER_LONGEST);
}

void tpi_call_end(tpi_call *call) {
    if (TPI_UNLIKELY(!call->is_plain || tpi_mpi_threaded || !count_in_place(call)))
        end_in_general(call);
}

void tpi_call_mailed(tpi_call *call, uint64_t bytes) {
    call->bytes = bytes;
    if (TPI_LIKELY(call->counted))
        tpi_count_message(call->operation, tpi_receiver_of(call->record, call->peer), bytes);
}

void tpi_due_pay(const tpi_due *due, tpi_comm *record, uint64_t serial, const MPI_Status *status) {
    uint64_t bytes = tpi_arrived_bytes(status, due->room, due->is_message);
    if (!bytes || due->resets != TPI_LOAD(tpi_comms_resets))
        return;
    tpi_count_size(due->operation, bytes);
    tpi_totals more = {.bytes = bytes, .received = due->is_message ? bytes : 0};
    tpi_comm_lock(record);
    if (due->recent && due->recent->start == due->start)
        TPI_BUMP(due->recent->bytes, bytes);
    bool added = add_in_place(record, serial, due->operation, more);
    tpi_comm_unlock(record);
    if (TPI_UNLIKELY(!added))
        tpi_comm_count(record, serial, due->operation, more);
}
