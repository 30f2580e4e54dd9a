/* Two tables of a fixed size, without locks. No handle is removed: MPI uses its handles again, and
 * each new owner overwrites the last. Threads that write one entry at once can only pair a record
 * with another's serial, and then the entry counts as absent. */
#include "addons/mpi/requests.h"

#include "addons/mpi/fortran.h"
#include "base/hash.h"

enum { HANDLES = 1 << 16, PLACES = 1 << 12, MOST_PROBES = 32 };

typedef struct owner {
    uintptr_t handle; /* 0 in a free entry */
    tpi_comm *record;
    uint64_t serial;
    uint64_t bytes;
    int peer;
} owner;

static owner by_handle[HANDLES];
/* Sends that finish at once all share one handle. Where the program keeps it tells them apart. */
static owner by_place[PLACES];

static owner *entry_for(uintptr_t handle, bool claim) {
    size_t home = tpi_hash_word(handle);
    for (size_t i = 0; i < MOST_PROBES; i++) {
        owner *entry = &by_handle[(home + i) % HANDLES];
        uintptr_t present = TPI_LOAD(entry->handle);
        if (!present && claim &&
            __atomic_compare_exchange_n(&entry->handle, &present, handle, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return entry;
        if (present == handle)
            return entry;
        if (!present)
            return NULL;
    }
    return claim ? &by_handle[home % HANDLES] : NULL;
}

/* Neighbours in an array stay neighbours here, and so never collide. */
static owner *entry_at(const void *place) {
    uintptr_t number = (uintptr_t)place / sizeof(int);
    return &by_place[(number + tpi_hash_word(number / PLACES)) % PLACES];
}

static void fill(owner *entry, uintptr_t handle, const tpi_call *call, uint64_t bytes) {
    TPI_STORE(entry->handle, handle);
    TPI_STORE(entry->record, call->record);
    TPI_STORE(entry->serial, call->serial);
    TPI_STORE(entry->bytes, bytes);
    TPI_STORE(entry->peer, call->peer);
}

/* Copies the entry, if it is for `handle` and its communicator still has a record. */
static bool read_entry(const owner *entry, uintptr_t handle, owner *found) {
    if (!entry || TPI_LOAD(entry->handle) != handle)
        return false;
    *found = (owner){handle, TPI_LOAD(entry->record), TPI_LOAD(entry->serial),
                     TPI_LOAD(entry->bytes), TPI_LOAD(entry->peer)};
    return found->record && TPI_LOAD(found->record->serial) == found->serial;
}

static const void *place_of(tpi_handles requests, int i) {
    return (const char *)requests.items + (size_t)i * tpi_request_bytes(requests.fortran);
}

/* 0 for no request. */
static uintptr_t handle_at(const void *place, bool fortran) {
    MPI_Request request = TPI_HANDLE_AT(Request, MPI_Request, place, 0, fortran);
    return request == MPI_REQUEST_NULL ? 0 : (uintptr_t)request;
}

void tpi_request_keep(const tpi_call *call, tpi_handles request, uint64_t bytes) {
    uintptr_t handle = handle_at(request.items, request.fortran);
    if (!handle)
        return;
    fill(entry_for(handle, true), handle, call, bytes);
    fill(entry_at(request.items), handle, call, bytes);
}

TPI_INLINE bool charge_to_owner(tpi_call *call, const owner *entry, uintptr_t handle) {
    owner found;
    if (!read_entry(entry, handle, &found))
        return false;
    call->record = found.record;
    call->serial = found.serial;
    call->peer = found.peer;
    return true;
}

void tpi_requests_find(tpi_call *call, tpi_handles requests) {
    for (int i = 0; requests.items && i < requests.count; i++) {
        const void *place = place_of(requests, i);
        uintptr_t handle = handle_at(place, requests.fortran);
        if (handle && (charge_to_owner(call, entry_at(place), handle) ||
                       charge_to_owner(call, entry_for(handle, false), handle)))
            return;
    }
}

/* A persistent request's handle is its own, so its place need not be asked. */
void tpi_requests_started(tpi_call *call, tpi_handles requests) {
    owner found;
    for (int i = 0; call->counted && i < requests.count; i++) {
        uintptr_t handle = handle_at(place_of(requests, i), requests.fortran);
        if (!handle || !read_entry(entry_for(handle, false), handle, &found))
            continue;
        if (found.record == call->record) {
            call->bytes += found.bytes;
            continue;
        }
        tpi_comm_lock(found.record);
        TPI_BUMP(found.record->totals[call->operation].bytes, found.bytes);
        tpi_comm_unlock(found.record);
    }
}

/* The handle may come again for another communicator, and be copied into this place. */
void tpi_requests_finished(tpi_handles requests) {
    for (int i = 0; i < requests.count; i++) {
        const void *place = place_of(requests, i);
        if (!handle_at(place, requests.fortran))
            TPI_STORE(entry_at(place)->handle, 0);
    }
}

void tpi_message_keep(const tpi_call *call, MPI_Message message) {
    fill(entry_for((uintptr_t)message, true), (uintptr_t)message, call, 0);
}

void tpi_message_find(tpi_call *call, MPI_Message message) {
    charge_to_owner(call, entry_for((uintptr_t)message, false), (uintptr_t)message);
}
