#include "addons/mpi/requests.h"

#include "base/hash.h"

enum { PLACES = 1 << 12, MOST_MARKED = 16 };

/* Where the program keeps the requests that share one handle tells them apart. The entry has the
 * latest of them, and this has as many of the others as fit. */
static struct earlier_request {
    const void *place;
    uintptr_t key;
    tpi_maker maker;
} by_place[PLACES];

/* Neighbours in an array stay neighbours here, and so never collide. */
static struct earlier_request *earlier_at(const void *place) {
    uintptr_t number = (uintptr_t)place / sizeof(int);
    return &by_place[(number + tpi_hash_word(number / PLACES)) % PLACES];
}

TPI_INLINE void set_aim(tpi_handle *entry, const tpi_call *call) {
    TPI_STORE(entry->operation, call->operation);
    tpi_aim_store(&entry->aim, call->aim);
}

void tpi_request_began(const tpi_call *call, tpi_requests request, uint64_t room, bool is_message) {
    MPI_Request handle = tpi_request_at(request, 0);
    bool is_owed = room && call->counted;
    tpi_maker earlier;
    if (handle == MPI_REQUEST_NULL)
        return;
    tpi_handles_take();
    tpi_handle *entry =
        tpi_handle_add(TPI_REQUEST, (uintptr_t)handle, call, !is_owed, false, &earlier);
    if (entry) {
        if (entry->was_shared)
            *earlier_at(entry->place) = (struct earlier_request){entry->place, entry->key, earlier};
        if (is_owed)
            entry->due = tpi_call_due(call, room, is_message);
        entry->place = request.items;
        set_aim(entry, call);
        TPI_PUBLISH(entry->awaited, entry->was_shared ? TPI_NOT_PENDING : TPI_NOT_AWAITED);
    }
    tpi_handles_drop();
}

void tpi_request_prepared(const tpi_call *call, tpi_requests request, uint64_t sent, uint64_t room,
                          int receiver) {
    uintptr_t key = (uintptr_t)tpi_request_at(request, 0);
    tpi_handles_take();
    tpi_handle *entry = tpi_handle_add(TPI_REQUEST, key, call, false, true, NULL);
    if (entry) {
        entry->sent = sent;
        entry->room = room;
        entry->receiver = receiver;
        set_aim(entry, call);
    }
    tpi_handles_drop();
}

static void start(tpi_call *call, tpi_handle *entry) {
    const tpi_maker *maker = &entry->maker;
    TPI_PUBLISH(entry->awaited, TPI_NOT_AWAITED);
    entry->due = tpi_call_due(call, entry->room, true);
    if (call->counted)
        tpi_count_message(call->operation, entry->receiver, entry->sent);
    if (maker->record == call->record) {
        call->bytes += entry->sent;
        return;
    }
    entry->due.recent = NULL;
    if (call->counted && entry->sent)
        tpi_comm_count(maker->record, maker->serial, call->operation,
                       (tpi_totals){.bytes = entry->sent});
}

/* A record that is held goes only when the monitor is turned off, and then frees are not seen. */
void tpi_requests_started(tpi_call *call, tpi_requests requests) {
    for (int i = 0; i < requests.count; i++) {
        tpi_ticket ticket = tpi_ticket_for((uintptr_t)tpi_request_at(requests, i));
        tpi_handles_take();
        tpi_handle *entry = tpi_handle_find(TPI_REQUEST, ticket);
        if (entry && entry->lasts && TPI_LOAD(entry->maker.record->serial) == entry->maker.serial)
            start(call, entry);
        tpi_handles_drop();
    }
}

TPI_INLINE const tpi_maker *maker_of(const tpi_handle *entry, const void *place) {
    if (!entry->was_shared || entry->place == place)
        return &entry->maker;
    const struct earlier_request *earlier = earlier_at(place);
    return earlier->place == place && earlier->key == entry->key ? &earlier->maker : &entry->maker;
}

void tpi_requests_find(tpi_call *call, tpi_requests requests) {
    bool found = !requests.items || !call->counted;
    for (int i = 0; !found && i < requests.count; i++) {
        MPI_Request handle = tpi_request_at(requests, i);
        if (handle == MPI_REQUEST_NULL)
            continue;
        tpi_handles_take();
        const tpi_handle *entry = tpi_handle_find(TPI_REQUEST, tpi_ticket_for((uintptr_t)handle));
        found = entry && tpi_charge_to_maker(call, maker_of(entry, tpi_request_place(requests, i)));
        tpi_handles_drop();
    }
}

/* Only MPI_Waitall finishes all its requests. The others are called over and over with the same
 * ones, and cannot afford to look many up. */
void tpi_requests_await(tpi_call *call, tpi_requests requests) {
    if (requests.count > MOST_MARKED && call->operation != TPI_MPI_Waitall) {
        call->aim.to = TPI_TO_ANY_REQUEST;
        tpi_requests_find(call, requests);
        return;
    }
    bool found = false;
    for (int i = 0; i < requests.count && requests.items && call->counted; i++) {
        MPI_Request handle = tpi_request_at(requests, i);
        if (handle == MPI_REQUEST_NULL)
            continue;
        tpi_handles_take();
        tpi_handle *entry = tpi_handle_find(TPI_REQUEST, tpi_ticket_for((uintptr_t)handle));
        if (entry && entry->awaited != TPI_NOT_PENDING)
            TPI_PUBLISH(entry->awaited, call->operation);
        if (entry && !found)
            found = tpi_charge_to_maker(call, maker_of(entry, tpi_request_place(requests, i)));
        tpi_handles_drop();
    }
}

/* The handle may come again for another communicator, and be copied into this place. */
static void clear_place(tpi_handle *entry, const void *place) {
    struct earlier_request *earlier = earlier_at(place);
    if (earlier->place == place)
        earlier->place = NULL;
    if (entry->place == place)
        entry->place = NULL;
}

bool tpi_request_finished(tpi_ticket ticket, const void *place, const MPI_Status *status) {
    tpi_handles_take();
    tpi_handle *entry = tpi_handle_find(TPI_REQUEST, ticket);
    bool was_active = !entry || !entry->lasts || entry->awaited != TPI_NOT_PENDING;
    if (entry) {
        TPI_STORE(entry->awaited, TPI_NOT_PENDING);
        if (entry->due.room && status)
            tpi_due_pay(&entry->due, entry->maker.record, entry->maker.serial, status);
        entry->due.room = 0;
        if (entry->was_shared)
            clear_place(entry, place);
        if (!entry->lasts)
            tpi_handle_remove(TPI_REQUEST, entry);
    }
    tpi_handles_drop();
    return was_active;
}
