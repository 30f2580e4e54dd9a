/* The body of a wrapper, and the words that the table's rows use. The file that includes this
 * defines how its language's arguments are read: IS_FORTRAN, VALUE, WIDE_VALUE, HANDLE, POINTED,
 * IN_PLACE and FIRST_INDEX. */
#ifndef TPI_MPI_WRAP_H
#define TPI_MPI_WRAP_H

#include "addons/mpi/cut.h"
#include "addons/mpi/raised.h"
#include "addons/mpi/sweep.h"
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

/* `forward` is an expression that makes the real call and gives its result. The compiler sees
 * through `even_if_failed`, `marked` and `swept`. */
#define WATCH(Name, forward, before, after)                                                        \
    if (TPI_LOAD(tpi_monitor) == TPI_MONITOR_OFF || tpi_is_inside_mpi())                           \
        return forward;                                                                            \
    bool even_if_failed = false, marked = false;                                                   \
    const tpi_wait *swept = NULL;                                                                  \
    tpi_call call;                                                                                 \
    tpi_call_init(&call, TPI_MPI_##Name);                                                          \
    before;                                                                                        \
    tpi_call_begin(&call);                                                                         \
    if (swept && TPI_UNLIKELY(TPI_LOAD(tpi_sweeps)))                                               \
        tpi_sweep(&call, swept);                                                                   \
    TPI_CLEAR_RAISED();                                                                            \
    int result = forward;                                                                          \
    bool is_hidden = TPI_RAISED != MPI_SUCCESS && result == MPI_SUCCESS;                           \
    result = is_hidden ? TPI_RAISED : result;                                                      \
    if (marked)                                                                                    \
        tpi_file_call = NULL;                                                                      \
    if (tpi_call_stop(&call, result) || even_if_failed) {                                          \
        after;                                                                                     \
    }                                                                                              \
    tpi_call_cut(&call, TPI_MPI_##Name);                                                           \
    tpi_call_end(&call);                                                                           \
    return is_hidden ? MPI_SUCCESS : result;

#define REQUESTS_OF(count) ((tpi_requests){request, count, IS_FORTRAN})
#define KEY_AT(Kind, name) ((name) ? (uintptr_t)POINTED(Kind, name) : 0)

/* Before the call. */
#define WITH(peer) tpi_call_on(&call, HANDLE(Comm, comm), VALUE(peer));
#define WITH_ALL tpi_call_on(&call, HANDLE(Comm, comm), -1);
#define TO WITH(peer) call.aim.to = tpi_envelope(VALUE(peer), VALUE(tag));
#define FROM WITH(peer) call.aim.from = tpi_envelope(VALUE(peer), VALUE(tag));
#define TO_AND_FROM TO call.aim.from = tpi_envelope(VALUE(source), VALUE(source_tag));
#define TOGETHER tpi_call_is_collective(&call);
#define ROOTED_AT(root) WITH(root) TOGETHER
#define AMONG_ALL WITH_ALL TOGETHER
#define SWEPT swept = &wait;
#define FOR(count) tpi_requests_find(&call, REQUESTS_OF(count));
#define AWAITING(count, statuses)                                                                  \
    tpi_wait wait;                                                                                 \
    even_if_failed = true;                                                                         \
    tpi_requests_await(&call, REQUESTS_OF(count));                                                 \
    status = tpi_wait_begin(&wait, REQUESTS_OF(count), status, statuses);
#define USING(kind, key) tpi_ticket ticket = tpi_handle_use(kind, key, &call);
/* In Open MPI's Fortran, the answer depends on whether the status is ignored. */
#define ASKING                                                                                     \
    RECEIVING_IF(!IS_FORTRAN)                                                                      \
    USING(TPI_REQUEST, (uintptr_t)HANDLE(Request, request))
#define DROPPING tpi_ticket ticket = tpi_ticket_for(KEY_AT(Request, request));
#define MATCHED USING(TPI_MESSAGE, KEY_AT(Message, message))
#define MARKED                                                                                     \
    marked = true;                                                                                 \
    tpi_file_call = tpi_mark_set(TPI_NEW_MARK());
#define ON_FILE MARKED tpi_handle_use(TPI_FILE, (uintptr_t)HANDLE(File, file), &call);
#define ON_SPLIT_FILE MARKED USING(TPI_FILE, (uintptr_t)HANDLE(File, file))
#define CLOSING MARKED USING(TPI_FILE, KEY_AT(File, file))
#define ON_WINDOW tpi_handle_use(TPI_WINDOW, (uintptr_t)HANDLE(Win, window), &call);
#define ON_TARGET ON_WINDOW call.peer = TPI_MAX(VALUE(peer), -1);
#define FREEING_WINDOW USING(TPI_WINDOW, KEY_AT(Win, window))
#define POLLING call.polls = true;
#define UNCOUNTED call.counted = false;
#define RECEIVING_IF(wanted)                                                                       \
    tpi_status_room own_status;                                                                    \
    MPI_Status own_copy;                                                                           \
    if ((wanted) && tpi_status_is_ignored(status, IS_FORTRAN))                                     \
        status = (void *)&own_status;
#define RECEIVING RECEIVING_IF(true)
#define MAKING_FROM(parent)                                                                        \
    int64_t resident = tpi_resident_bytes();                                                       \
    tpi_call_on(&call, parent, -1);
#define MAKING_APART MAKING_FROM(HANDLE(Comm, comm))
#define MAKING MAKING_APART TOGETHER
#define FREEING                                                                                    \
    MAKING_FROM(freed ? POINTED(Comm, freed) : MPI_COMM_NULL)                                      \
    call.handle = MPI_COMM_NULL;

/* After it. */
#define MOVED(amount) call.bytes = tpi_call_sized(&call, amount);
#define MAILED(amount) tpi_call_mailed(&call, amount);
#define ARRIVED(amount) call.bytes += call.received = tpi_call_sized(&call, amount);
#define BEGAN(amount) MOVED(amount) POSTED(0)
#define POSTED(room) tpi_request_began(&call, REQUESTS_OF(1), room, true);
#define BEGAN_READING tpi_request_began(&call, REQUESTS_OF(1), GOT_BYTES, false);
#ifdef OPEN_MPI
#define POSTED_WITH_SEND POSTED
#else /* MPICH leaves anything in the status of an MPI_Isendrecv */
#define POSTED_WITH_SEND(room) ARRIVED(room) POSTED(0)
#endif
#define PREPARED(amount) tpi_request_prepared(&call, REQUESTS_OF(1), amount, 0, TPI_NO_RECEIVER);
#define PREPARED_MAIL(amount)                                                                      \
    tpi_request_prepared(&call, REQUESTS_OF(1), amount, 0, tpi_receiver_of(call.record, call.peer));
#define PREPARED_FOR(room) tpi_request_prepared(&call, REQUESTS_OF(1), 0, room, TPI_NO_RECEIVER);
#define STARTED(count) tpi_requests_started(&call, REQUESTS_OF(count));
#define ENDED(done, which, first)                                                                  \
    call.polls &=                                                                                  \
        !tpi_wait_end(&wait, result,                                                               \
                      result == MPI_SUCCESS || tpi_wait_has_answered(&wait, result) ? (done) : -1, \
                      which, first);
#define FINISHED(done) ENDED(done, (tpi_counts){0}, 0)
#define FINISHED_ALL                                                                               \
    result = tpi_waitall_result(&wait, result);                                                    \
    FINISHED(VALUE(count))
#define FINISHED_WHICH(done) ENDED(done, ((tpi_counts){which, 0, sizeof *which}), FIRST_INDEX)
#define PAID(kind) tpi_handle_pay(kind, ticket, C_STATUS);
#define ANSWERED                                                                                   \
    if (*flag && !tpi_status_is_ignored(status, IS_FORTRAN))                                       \
    PAID(TPI_REQUEST)
#define BEGAN_SPLIT_READ tpi_handle_owe(TPI_FILE, ticket, tpi_call_due(&call, GOT_BYTES, false));
#define KEPT(kind, Kind, name) tpi_handle_keep(kind, (uintptr_t)POINTED(Kind, name), &call);
#define OPENED KEPT(TPI_FILE, File, file)
#define MADE_WINDOW KEPT(TPI_WINDOW, Win, window)
#define FOUND_IF(found)                                                                            \
    if (found)                                                                                     \
    KEPT(TPI_MESSAGE, Message, message)
#define DONE_IF(done) call.polls = !(done);
#define GONE(kind) tpi_handle_forget(kind, ticket);
#define MADE_AS(how)                                                                               \
    tpi_comm_made(call.record, POINTED(Comm, made), TPI_MADE_##how,                                \
                  tpi_operation_names[call.operation], resident);
#define FREED tpi_comm_freed(call.record, call.serial, tpi_resident_bytes() - resident);
#define RENAMED tpi_comm_renamed(call.record, HANDLE(Comm, comm));

/* Bytes. An argument that MPI ignores on this rank may hold anything, so it is never read. */
#define SENT_BYTES tpi_bytes(VALUE(count), HANDLE(Type, type))
#define GOT_BYTES tpi_bytes(VALUE(got_count), HANDLE(Type, got_type))
#define ITEMS(count) tpi_bytes(count, HANDLE(Type, type))
#define PARTS UNLESS_NOBODY(peer, ITEMS(VALUE(parts) * WIDE_VALUE(count)))
#define C_STATUS tpi_status_at(status, 0, IS_FORTRAN, &own_copy)
#define RECEIVED tpi_received_bytes(C_STATUS)
#define READ_BYTES tpi_arrived_bytes(C_STATUS, GOT_BYTES, false)
#define UNLESS_NOBODY(rank, amount) (VALUE(rank) == MPI_PROC_NULL ? 0 : (amount))
#define TO_PEER UNLESS_NOBODY(peer, SENT_BYTES)
#define ROOM_FOR(rank) UNLESS_NOBODY(rank, GOT_BYTES)
#define ROOM_FOR_MESSAGE (ticket.key == (uintptr_t)MPI_MESSAGE_NO_PROC ? 0 : GOT_BYTES)
#define UNLESS_NO_OP(amount) (HANDLE(Op, op) == MPI_NO_OP ? 0 : (amount))
#define SENT_OR(amount) (IN_PLACE(sent) ? (amount) : SENT_BYTES)
#define GOT_OR(amount) (IN_PLACE(got) ? (amount) : GOT_BYTES)
/* The root's side of an intercommunicator has no share. */
#define SHARE(amount) (VALUE(root) == MPI_ROOT ? 0 : UNLESS_NOBODY(root, amount))
#define OWN(counts, type) tpi_bytes((counts)[call.record->shape.rank], HANDLE(Type, type))
#define COUNTS_OF(counts, whom)                                                                    \
    { counts, call.record->shape.whom, sizeof *(counts) }
#define ALIKE(counts, type, whom)                                                                  \
    ((tpi_blocks){COUNTS_OF(counts, whom), HANDLE(Type, type), NULL, false})
#define MIXED(counts, types, whom)                                                                 \
    ((tpi_blocks){COUNTS_OF(counts, whom), MPI_DATATYPE_NULL, types, IS_FORTRAN})
#define SUM(HOW, counts, types) tpi_blocks_bytes(HOW(counts, types, peers))
#define TO_NEIGHBORS(HOW, types)                                                                   \
    tpi_neighbor_bytes(HOW(counts, types, neighbors), HANDLE(Comm, comm), &call.record->shape)
#define TO_ANY_NEIGHBOR (call.record->shape.reached ? SENT_BYTES : 0)

#endif
