/* The body of a wrapper, and the words that the table's rows use. The file that includes this
 * defines how its language's arguments are read: IS_FORTRAN, VALUE, WIDE_VALUE, HANDLE, POINTED
 * and IN_PLACE. */
#ifndef TPI_MPI_WRAP_H
#define TPI_MPI_WRAP_H

#include "addons/mpi/call.h"
#include "addons/mpi/control.h"
#include "addons/mpi/payload.h"
#include "addons/mpi/requests.h"
#include "tinyprof/run.h"

#define EXPORTED __attribute__((visibility("default")))

/* EACH(A, (LIST, TAIL)) applies A to every parameter. Each A starts with a comma, and JOINED drops
 * the first of them. */
#define SPREAD(...) __VA_ARGS__
#define EACH_OF(A, LIST, TAIL) LIST(A) TAIL(A)
#define EACH_SPREAD(...) EACH_OF(__VA_ARGS__)
#define EACH(A, PARAMETERS) EACH_SPREAD(A, SPREAD PARAMETERS)
#define REST(first, ...) __VA_ARGS__
#define JOINED(...) REST(__VA_ARGS__)
#define PASS(KIND, name) , name

/* `forward` is an expression that makes the real call and gives its result. */
#define WATCH(Name, forward, before, after)                                                        \
    if (TPI_LOAD(tpi_monitor) == TPI_MONITOR_OFF)                                                  \
        return forward;                                                                            \
    tpi_call call;                                                                                 \
    tpi_call_init(&call, TPI_MPI_##Name);                                                          \
    before;                                                                                        \
    tpi_call_begin(&call);                                                                         \
    int result = forward;                                                                          \
    if (tpi_call_stop(&call, result)) {                                                            \
        after;                                                                                     \
    }                                                                                              \
    tpi_call_end(&call);                                                                           \
    return result;

/* Before the call. */
#define WITH(peer) tpi_call_on(&call, HANDLE(Comm, comm), VALUE(peer));
#define WITH_ALL tpi_call_on(&call, HANDLE(Comm, comm), -1);
#define FOR(count) tpi_requests_find(&call, (tpi_handles){request, count, IS_FORTRAN});
#define MATCHED tpi_message_find(&call, message ? POINTED(Message, message) : MPI_MESSAGE_NULL);
#define POLLING call.polls = true;
#define UNCOUNTED call.counted = false;
#define RECEIVING                                                                                  \
    tpi_status_room own_status;                                                                    \
    MPI_Status own_copy;                                                                           \
    if (tpi_status_is_ignored(status, IS_FORTRAN))                                                 \
        status = (void *)&own_status;
#define MAKING_FROM(parent)                                                                        \
    int64_t resident = tpi_resident_bytes();                                                       \
    tpi_call_on(&call, parent, -1);
#define MAKING MAKING_FROM(HANDLE(Comm, comm))
#define FREEING                                                                                    \
    MAKING_FROM(freed ? POINTED(Comm, freed) : MPI_COMM_NULL)                                      \
    call.handle = MPI_COMM_NULL;

/* After it. */
#define MOVED(amount) call.bytes = (amount);
#define PREPARED(amount) tpi_request_keep(&call, (tpi_handles){request, 1, IS_FORTRAN}, amount);
#define BEGAN(amount) MOVED(amount) PREPARED(0)
#define STARTED(count) tpi_requests_started(&call, (tpi_handles){request, count, IS_FORTRAN});
#define FINISHED(count) tpi_requests_finished((tpi_handles){request, count, IS_FORTRAN});
#define FOUND_IF(found)                                                                            \
    if (found)                                                                                     \
        tpi_message_keep(&call, POINTED(Message, message));
#define MADE_AS(how)                                                                               \
    tpi_comm_made(call.record, POINTED(Comm, made), TPI_MADE_##how,                                \
                  tpi_operation_names[call.operation], resident);
#define FREED tpi_comm_freed(call.record, call.serial, tpi_resident_bytes() - resident);
#define RENAMED tpi_comm_renamed(call.record, HANDLE(Comm, comm));

/* Bytes. An argument that MPI ignores on this rank may hold anything, so it is never read. */
#define SENT_BYTES tpi_bytes(VALUE(count), HANDLE(Type, type))
#define GOT_BYTES tpi_bytes(VALUE(got_count), HANDLE(Type, got_type))
#define RECEIVED tpi_received_bytes(tpi_status_at(status, 0, IS_FORTRAN, &own_copy))
#define UNLESS_NOBODY(rank, amount) (VALUE(rank) == MPI_PROC_NULL ? 0 : (amount))
#define TO_PEER UNLESS_NOBODY(peer, SENT_BYTES)
#define ROOM_FOR(rank) UNLESS_NOBODY(rank, GOT_BYTES)
#define SENT_OR(amount) (IN_PLACE(sent) ? (amount) : SENT_BYTES)
#define GOT_OR(amount) (IN_PLACE(got) ? (amount) : GOT_BYTES)
/* The root's side of an intercommunicator has no share. */
#define SHARE(amount) (VALUE(root) == MPI_ROOT ? 0 : UNLESS_NOBODY(root, amount))
#define OWN(counts, type) tpi_bytes((counts)[call.record->shape.rank], HANDLE(Type, type))
#define COUNTS_OF(counts, whom) ((tpi_counts){counts, call.record->shape.whom, sizeof *(counts)})
#define SUM(counts, type, whom) tpi_bytes(tpi_sum(COUNTS_OF(counts, whom)), HANDLE(Type, type))
#define MIXED(counts, types, whom) tpi_mixed_bytes(COUNTS_OF(counts, whom), types, IS_FORTRAN)

#endif
