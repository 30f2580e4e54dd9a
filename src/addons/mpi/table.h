/* Every wrapped MPI call. wrap_c.c and wrap_fortran.c make their functions from these rows:
 *
 *     X(Name, name, PARAMETERS, before, after)
 *
 * `before` finds the communicator, and hands no argument to MPI, since any may be invalid.
 * `after` runs only if the call succeeded, or is a wait or test.
 * wrap.h defines the words that both use. */
#ifndef TPI_MPI_TABLE_H
#define TPI_MPI_TABLE_H

#include "base/compiler.h"

#include <mpi.h>

/* clang-format off */

/* Open MPI 5 has these calls though it says that it is MPI 3, and it has the ABI of Open MPI 4.
 * A monitor that the preload loads serves the newer libraries of any ABI. */
#if MPI_VERSION >= 4 || defined OPEN_MPI || defined TPI_MPI_PRELOADED
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

/* Lists of parameters, as A(KIND, name). */

#define SENT(A)          A(IN, sent) A(COUNT, count) A(TYPE, type)
#define SENT_V(A)        A(IN, sent) A(COUNTS, counts) A(OFFSETS, offsets) A(TYPE, type)
#define SENT_W(A, KIND)  A(IN, sent) A(COUNTS, counts) A(KIND, offsets) A(TYPES, types)
#define GOT(A)           A(OUT, got) A(COUNT, got_count) A(TYPE, got_type)
#define GOT_V(A)         A(OUT, got) A(COUNTS, got_counts) A(OFFSETS, got_offsets) A(TYPE, got_type)
#define GOT_W(A, KIND)   A(OUT, got) A(COUNTS, got_counts) A(KIND, got_offsets) A(TYPES, got_types)
#define COMM(A)          A(COMM, comm)
#define PEER(A)          A(INT, peer) A(INT, tag)
#define SOURCE(A)        A(INT, source) A(INT, source_tag)
#define ROOT(A)          A(INT, root) COMM(A)
#define STATUS(A)        A(STATUS, status)
#define REQUEST(A)       A(REQUEST, request)
#define REQUESTS(A)      A(INT, count) REQUEST(A)
#define FLAG(A)          A(INT_OUT, flag)
#define INFO(A)          A(INFO, info)
#define MADE(A)          A(COMM_OUT, made)

#define SEND(A)          SENT(A) PEER(A) COMM(A)
#define RECV(A)          GOT(A) PEER(A) COMM(A)
#define SENDRECV(A)      SENT(A) PEER(A) GOT(A) SOURCE(A) COMM(A)
#define REPLACE(A)       GOT(A) PEER(A) SOURCE(A) COMM(A)
#define MRECV(A)         GOT(A) A(MESSAGE, message)
#define PROBE(A)         PEER(A) COMM(A)
#define IPROBE(A)        PROBE(A) FLAG(A)
#define MPROBE(A)        PROBE(A) A(MESSAGE, message)
#define IMPROBE(A)       IPROBE(A) A(MESSAGE, message)
#define TEST_ONE(A)      REQUEST(A) FLAG(A)
#define TEST_ALL(A)      REQUESTS(A) FLAG(A)
#define WAIT_ANY(A)      REQUESTS(A) A(INT_OUT, which)
#define TEST_ANY(A)      WAIT_ANY(A) FLAG(A)
#define SOME(A)          REQUESTS(A) A(INT_OUT, done) A(INT_OUT, which)

#define BCAST(A)         GOT(A) ROOT(A)
#define OPERANDS(A)      A(IN, sent) A(OUT, got) A(COUNT, count) A(TYPE, type) A(OP, op)
#define REDUCE(A)        OPERANDS(A) ROOT(A)
#define ALLREDUCE(A)     OPERANDS(A) COMM(A)
#define REDUCE_V(A)      A(IN, sent) A(OUT, got) A(COUNTS, counts) A(TYPE, type) A(OP, op) COMM(A)
#define ROOTED(A)        SENT(A) GOT(A) ROOT(A)
#define GATHER_V(A)      SENT(A) GOT_V(A) ROOT(A)
#define SCATTER_V(A)     SENT_V(A) GOT(A) ROOT(A)
#define ALL(A)           SENT(A) GOT(A) COMM(A)
#define ALLGATHER_V(A)   SENT(A) GOT_V(A) COMM(A)
#define ALL_V(A)         SENT_V(A) GOT_V(A) COMM(A)
#define ALL_W(A)         SENT_W(A, OFFSETS) GOT_W(A, OFFSETS) COMM(A)
#define NEIGHBOR_W(A)    SENT_W(A, ADDRESSES) GOT_W(A, ADDRESSES) COMM(A)

#define DUP(A)           COMM(A) MADE(A)
#define DUP_INFO(A)      COMM(A) INFO(A) MADE(A)
#define SPLIT(A)         COMM(A) A(INT, color) A(INT, key) MADE(A)
#define SPLIT_TYPE(A)    COMM(A) A(INT, kind) A(INT, key) INFO(A) MADE(A)
#define CREATE(A)        COMM(A) A(GROUP, group) MADE(A)
#define CREATE_GROUP(A)  COMM(A) A(GROUP, group) A(INT, tag) MADE(A)
#define TOPOLOGY(A)      COMM(A) A(INT, count) A(INTS, a) A(INTS, b) A(INT, reorder) MADE(A)
#define CART_SUB(A)      COMM(A) A(INTS, kept) MADE(A)
#define DIST_GRAPH(A)    COMM(A) A(INT, count) A(INTS, from) A(INTS, degrees) A(INTS, to) \
                         A(INTS, weights) INFO(A) A(INT, reorder) MADE(A)
#define ADJACENT(A)      COMM(A) A(INT, ins) A(INTS, from) A(INTS, from_weights) A(INT, outs) \
                         A(INTS, to) A(INTS, to_weights) INFO(A) A(INT, reorder) MADE(A)
#define INTERCOMM(A)     COMM(A) A(INT, leader) A(COMM, bridge) PEER(A) MADE(A)
#define MERGE(A)         COMM(A) A(INT, high) MADE(A)
#define PORT(A)          A(STRING, port) INFO(A) ROOT(A) MADE(A)
#define SPAWN(A)         A(STRING, command) A(STRINGS, words) A(INT, most) INFO(A) ROOT(A) MADE(A) \
                         A(INT_OUT, errors)
#define SPAWN_MANY(A)    A(INT, count) A(STRINGS, commands) A(STRING_LISTS, words) A(INTS, most) \
                         A(INFOS, infos) ROOT(A) MADE(A) A(INT_OUT, errors)
#define JOIN(A)          A(INT, socket) MADE(A)
#define FREE(A)          A(COMM_OUT, freed)
#define SET_NAME(A)      COMM(A) A(STRING, name)
#define ASK(A)           A(REQUEST_IN, request) FLAG(A)
#define PARTED(A, KIND)  A(KIND, buffer) A(INT, parts) A(WIDE_COUNT, count) A(TYPE, type) PEER(A) COMM(A)
#define SEND_PARTS(A)    PARTED(A, IN)
#define RECV_PARTS(A)    PARTED(A, OUT)

#define A_FILE(A)        A(FILE, file)
#define AT(A)            A_FILE(A) A(POSITION, position)
#define OPEN(A)          COMM(A) A(STRING, path) A(INT, mode) INFO(A) A(FILE_OUT, file)
#define CLOSE(A)         A(FILE_OUT, file)
#define DELETE(A)        A(STRING, path) INFO(A)
#define VIEW(A)          AT(A) A(TYPE, unit) A(TYPE, type) A(STRING, form) INFO(A)
#define ATOMICITY(A)     A_FILE(A) A(INT, atomic)
#define SEEK(A)          AT(A) A(INT, whence)
#define READ(A)          A_FILE(A) GOT(A)
#define READ_AT(A)       AT(A) GOT(A)
#define READ_END(A)      A_FILE(A) A(OUT, got)
#define WRITE(A)         A_FILE(A) SENT(A)
#define WRITE_AT(A)      AT(A) SENT(A)
#define WRITE_END(A)     A_FILE(A) A(IN, sent)

#define WINDOW(A)        A(WIN, window)
#define NEW_WINDOW(A)    A(WIN_OUT, window)
#define EXTENT(A)        A(ADDRESS, size) A(UNIT, unit) INFO(A) COMM(A)
#define EXPOSE(A)        A(OUT, base) EXTENT(A)
#define ALLOCATE(A)      EXTENT(A) A(OUT, base)
#define DYNAMIC(A)       INFO(A) COMM(A)
#define ATTACH(A)        WINDOW(A) A(OUT, base) A(ADDRESS, size)
#define DETACH(A)        WINDOW(A) A(IN, base)
#define RANK(A)          A(INT, peer)
#define MODE(A)          A(INT, mode)
#define EPOCH(A)         A(GROUP, group) MODE(A)
#define LOCK(A)          A(INT, kind) RANK(A) MODE(A)
#define SPOT(A)          RANK(A) A(ADDRESS, spot)
#define TARGET(A)        SPOT(A) A(COUNT, far_count) A(TYPE, far_type)
#define PUT(A)           SENT(A) TARGET(A) WINDOW(A)
#define GET(A)           GOT(A) TARGET(A) WINDOW(A)
#define ADD(A)           SENT(A) TARGET(A) A(OP, op) WINDOW(A)
#define GET_ADD(A)       SENT(A) GOT(A) TARGET(A) A(OP, op) WINDOW(A)
#define FETCH(A)         A(IN, sent) A(OUT, got) A(TYPE, type) SPOT(A) A(OP, op)
#define SWAP(A)          A(IN, sent) A(IN, expected) A(OUT, got) A(TYPE, type) SPOT(A)

/* What follows those lists. A row's PARAMETERS is one of each. */
#define NOTHING(A)
#define PERSISTENT(A)    INFO(A) REQUEST(A)

/* Families: the blocking, non-blocking and persistent forms of one call. */

#define SENDS(X, Name, name) \
    X(Name, name, (SEND, NOTHING), TO, MAILED(TO_PEER)) \
    X(I##name, i##name, (SEND, REQUEST), TO, MAILED(TO_PEER) POSTED(0)) \
    X(Name##_init, name##_init, (SEND, REQUEST), TO, PREPARED_MAIL(TO_PEER))

#define BOTH_FORMS(X, Name, name, LIST, before, bytes) \
    X(Name, name, (LIST, NOTHING), before, MOVED(bytes)) \
    X(I##name, i##name, (LIST, REQUEST), before, BEGAN(bytes))

#define PERSISTENT_FORM(X, Name, name, LIST, before, bytes) \
    X(Name##_init, name##_init, (LIST, PERSISTENT), before, PREPARED(bytes))

#define ONE_SIDED(X, Name, name, LIST, bytes) \
    X(Name, name, (LIST, NOTHING), ON_TARGET, MOVED(UNLESS_NOBODY(peer, bytes))) \
    X(R##name, r##name, (LIST, REQUEST), ON_TARGET, BEGAN(UNLESS_NOBODY(peer, bytes)))

/* `how` ends the names, as in MPI_File_read_at_all, and AT is _AT if they take a position. */
#define BLOCKING_IO(X, how, AT) \
    X(File_read##how, file_read##how, (READ##AT, STATUS), RECEIVING ON_FILE, MOVED(READ_BYTES)) \
    X(File_write##how, file_write##how, (WRITE##AT, STATUS), ON_FILE, MOVED(SENT_BYTES))

#define NONBLOCKING_IO(X, how, AT) \
    X(File_iread##how, file_iread##how, (READ##AT, REQUEST), ON_FILE, BEGAN_READING) \
    X(File_iwrite##how, file_iwrite##how, (WRITE##AT, REQUEST), ON_FILE, BEGAN(SENT_BYTES))

#define BEGINNING_IO(X, how, AT) \
    X(File_read##how##_begin, file_read##how##_begin, (READ##AT, NOTHING), ON_SPLIT_FILE, \
      BEGAN_SPLIT_READ) \
    X(File_write##how##_begin, file_write##how##_begin, (WRITE##AT, NOTHING), ON_FILE, \
      MOVED(SENT_BYTES))

#define ENDING_IO(X, how) \
    X(File_read##how##_end, file_read##how##_end, (READ_END, STATUS), RECEIVING ON_SPLIT_FILE, \
      PAID(TPI_FILE)) \
    X(File_write##how##_end, file_write##how##_end, (WRITE_END, STATUS), ON_FILE, MOVED(0))

#define COLLECTIVES(X, FORMS) \
    FORMS(X, Bcast, bcast, BCAST, ROOTED_AT(root), ROOM_FOR(root)) \
    FORMS(X, Reduce, reduce, REDUCE, ROOTED_AT(root), UNLESS_NOBODY(root, SENT_BYTES)) \
    FORMS(X, Allreduce, allreduce, ALLREDUCE, AMONG_ALL, SENT_BYTES) \
    FORMS(X, Scan, scan, ALLREDUCE, AMONG_ALL, SENT_BYTES) \
    FORMS(X, Exscan, exscan, ALLREDUCE, AMONG_ALL, SENT_BYTES) \
    FORMS(X, Reduce_scatter_block, reduce_scatter_block, ALLREDUCE, AMONG_ALL, SENT_BYTES) \
    FORMS(X, Reduce_scatter, reduce_scatter, REDUCE_V, AMONG_ALL, OWN(counts, type)) \
    FORMS(X, Gather, gather, ROOTED, ROOTED_AT(root), SHARE(SENT_OR(GOT_BYTES))) \
    FORMS(X, Gatherv, gatherv, GATHER_V, ROOTED_AT(root), \
          SHARE(SENT_OR(OWN(got_counts, got_type)))) \
    FORMS(X, Scatter, scatter, ROOTED, ROOTED_AT(root), SHARE(GOT_OR(SENT_BYTES))) \
    FORMS(X, Scatterv, scatterv, SCATTER_V, ROOTED_AT(root), SHARE(GOT_OR(OWN(counts, type)))) \
    FORMS(X, Allgather, allgather, ALL, AMONG_ALL, SENT_OR(GOT_BYTES)) \
    FORMS(X, Allgatherv, allgatherv, ALLGATHER_V, AMONG_ALL, \
          SENT_OR(OWN(got_counts, got_type))) \
    FORMS(X, Alltoall, alltoall, ALL, AMONG_ALL, SENT_OR(GOT_BYTES)) \
    FORMS(X, Alltoallv, alltoallv, ALL_V, AMONG_ALL, \
          IN_PLACE(sent) ? SUM(ALIKE, got_counts, got_type) : SUM(ALIKE, counts, type)) \
    FORMS(X, Alltoallw, alltoallw, ALL_W, AMONG_ALL, \
          IN_PLACE(sent) ? SUM(MIXED, got_counts, got_types) : SUM(MIXED, counts, types)) \
    FORMS(X, Neighbor_allgather, neighbor_allgather, ALL, AMONG_ALL, TO_ANY_NEIGHBOR) \
    FORMS(X, Neighbor_allgatherv, neighbor_allgatherv, ALLGATHER_V, AMONG_ALL, TO_ANY_NEIGHBOR) \
    FORMS(X, Neighbor_alltoall, neighbor_alltoall, ALL, AMONG_ALL, TO_ANY_NEIGHBOR) \
    FORMS(X, Neighbor_alltoallv, neighbor_alltoallv, ALL_V, AMONG_ALL, TO_NEIGHBORS(ALIKE, type)) \
    FORMS(X, Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_W, AMONG_ALL, \
          TO_NEIGHBORS(MIXED, types))

/* Calls that take a buffer, and have a form for large counts. */
#define SIZED_CALLS(X) \
    SENDS(X, Send, send) \
    SENDS(X, Bsend, bsend) \
    SENDS(X, Ssend, ssend) \
    SENDS(X, Rsend, rsend) \
    X(Recv, recv, (RECV, STATUS), RECEIVING FROM, ARRIVED(RECEIVED)) \
    X(Irecv, irecv, (RECV, REQUEST), FROM, POSTED(ROOM_FOR(peer))) \
    X(Recv_init, recv_init, (RECV, REQUEST), FROM, PREPARED_FOR(ROOM_FOR(peer))) \
    X(Mrecv, mrecv, (MRECV, STATUS), RECEIVING MATCHED, ARRIVED(RECEIVED) GONE(TPI_MESSAGE)) \
    X(Imrecv, imrecv, (MRECV, REQUEST), MATCHED, POSTED(ROOM_FOR_MESSAGE) GONE(TPI_MESSAGE)) \
    X(Sendrecv, sendrecv, (SENDRECV, STATUS), RECEIVING TO_AND_FROM, \
      MAILED(TO_PEER) ARRIVED(RECEIVED)) \
    X(Sendrecv_replace, sendrecv_replace, (REPLACE, STATUS), RECEIVING TO_AND_FROM, \
      MAILED(ROOM_FOR(peer)) ARRIVED(RECEIVED)) \
    COLLECTIVES(X, BOTH_FORMS) \
    BLOCKING_IO(X, , ) NONBLOCKING_IO(X, , ) \
    BLOCKING_IO(X, _at, _AT) NONBLOCKING_IO(X, _at, _AT) \
    BLOCKING_IO(X, _shared, ) NONBLOCKING_IO(X, _shared, ) \
    BLOCKING_IO(X, _all, ) NONBLOCKING_IO(X, _all, ) BEGINNING_IO(X, _all, ) \
    BLOCKING_IO(X, _at_all, _AT) NONBLOCKING_IO(X, _at_all, _AT) BEGINNING_IO(X, _at_all, _AT) \
    BLOCKING_IO(X, _ordered, ) BEGINNING_IO(X, _ordered, ) \
    X(Win_create, win_create, (EXPOSE, NEW_WINDOW), AMONG_ALL, MADE_WINDOW) \
    ONE_SIDED(X, Put, put, PUT, SENT_BYTES) \
    ONE_SIDED(X, Get, get, GET, GOT_BYTES) \
    ONE_SIDED(X, Accumulate, accumulate, ADD, SENT_BYTES) \
    ONE_SIDED(X, Get_accumulate, get_accumulate, GET_ADD, UNLESS_NO_OP(SENT_BYTES) + GOT_BYTES)

#define NEWER_SIZED_CALLS(X) SINCE_MPI_4( \
    X(Isendrecv, isendrecv, (SENDRECV, REQUEST), TO_AND_FROM, \
      MAILED(TO_PEER) POSTED_WITH_SEND(ROOM_FOR(source))) \
    X(Isendrecv_replace, isendrecv_replace, (REPLACE, REQUEST), TO_AND_FROM, \
      MAILED(ROOM_FOR(peer)) POSTED_WITH_SEND(ROOM_FOR(source))) \
    COLLECTIVES(X, PERSISTENT_FORM))

/* Calls that take a buffer, and have no such form. */
#define UNSIZED_CALLS(X) \
    ENDING_IO(X, _all) ENDING_IO(X, _at_all) ENDING_IO(X, _ordered) \
    X(Win_attach, win_attach, (ATTACH, NOTHING), ON_WINDOW, MOVED(0)) \
    X(Win_detach, win_detach, (DETACH, NOTHING), ON_WINDOW, MOVED(0)) \
    X(Fetch_and_op, fetch_and_op, (FETCH, WINDOW), ON_TARGET, \
      MOVED(UNLESS_NOBODY(peer, ITEMS(1 + UNLESS_NO_OP(1))))) \
    X(Compare_and_swap, compare_and_swap, (SWAP, WINDOW), ON_TARGET, \
      MOVED(UNLESS_NOBODY(peer, ITEMS(3))))

#define NEWER_UNSIZED_CALLS(X) SINCE_MPI_4( \
    X(Psend_init, psend_init, (SEND_PARTS, PERSISTENT), TO, PREPARED_MAIL(PARTS)) \
    X(Precv_init, precv_init, (RECV_PARTS, PERSISTENT), FROM, PREPARED_FOR(PARTS)))

/* Calls that give a pointer. They have a form for large counts, and in Fortran one for C_PTR. */
#define TPI_POINTER_CALLS(X) \
    X(Win_allocate, win_allocate, (ALLOCATE, NEW_WINDOW), AMONG_ALL, MADE_WINDOW) \
    X(Win_allocate_shared, win_allocate_shared, (ALLOCATE, NEW_WINDOW), AMONG_ALL, MADE_WINDOW)

#define FILE_CALL(X, name, LIST, TAIL) X(File_##name, file_##name, (LIST, TAIL), ON_FILE, MOVED(0))
#define SYNC(X, name, LIST, before) X(Win_##name, win_##name, (LIST, WINDOW), before, MOVED(0))
#define MAKER(X, Name, name, LIST, how) X(Name, name, (LIST, NOTHING), MAKING, MADE_AS(how))

#define PLAIN_CALLS(X) \
    BOTH_FORMS(X, Barrier, barrier, COMM, AMONG_ALL, 0) \
    X(Probe, probe, (PROBE, STATUS), FROM, MOVED(0)) \
    X(Iprobe, iprobe, (IPROBE, STATUS), POLLING FROM, MOVED(0)) \
    X(Mprobe, mprobe, (MPROBE, STATUS), FROM, FOUND_IF(true)) \
    X(Improbe, improbe, (IMPROBE, STATUS), POLLING FROM, FOUND_IF(*flag)) \
    X(Start, start, (REQUEST, NOTHING), FOR(1), STARTED(1)) \
    X(Startall, startall, (REQUESTS, NOTHING), FOR(VALUE(count)), STARTED(VALUE(count))) \
    X(Wait, wait, (REQUEST, STATUS), AWAITING(1, 1), FINISHED(1)) \
    X(Waitall, waitall, (REQUESTS, STATUS), AWAITING(VALUE(count), VALUE(count)) SWEPT, \
      FINISHED_ALL) \
    X(Waitany, waitany, (WAIT_ANY, STATUS), AWAITING(VALUE(count), 1), FINISHED_WHICH(1)) \
    X(Waitsome, waitsome, (SOME, STATUS), AWAITING(VALUE(count), VALUE(count)), \
      FINISHED_WHICH(*done)) \
    X(Test, test, (TEST_ONE, STATUS), POLLING AWAITING(1, 1), FINISHED(*flag != 0)) \
    X(Testall, testall, (TEST_ALL, STATUS), POLLING AWAITING(VALUE(count), VALUE(count)), \
      FINISHED(*flag || result != MPI_SUCCESS ? VALUE(count) : 0)) \
    X(Testany, testany, (TEST_ANY, STATUS), POLLING AWAITING(VALUE(count), 1), \
      FINISHED_WHICH(*flag != 0)) \
    X(Testsome, testsome, (SOME, STATUS), POLLING AWAITING(VALUE(count), VALUE(count)), \
      FINISHED_WHICH(*done)) \
    X(Request_get_status, request_get_status, (ASK, STATUS), POLLING ASKING, ANSWERED) \
    X(Request_free, request_free, (REQUEST, NOTHING), UNCOUNTED DROPPING, GONE(TPI_REQUEST)) \
    X(File_open, file_open, (OPEN, NOTHING), MARKED AMONG_ALL, OPENED) \
    X(File_close, file_close, (CLOSE, NOTHING), CLOSING, GONE(TPI_FILE)) \
    X(File_delete, file_delete, (DELETE, NOTHING), MARKED, MOVED(0)) \
    FILE_CALL(X, sync, A_FILE, NOTHING) \
    FILE_CALL(X, set_size, AT, NOTHING) \
    FILE_CALL(X, preallocate, AT, NOTHING) \
    FILE_CALL(X, set_view, VIEW, NOTHING) \
    FILE_CALL(X, set_info, A_FILE, INFO) \
    FILE_CALL(X, set_atomicity, ATOMICITY, NOTHING) \
    FILE_CALL(X, seek_shared, SEEK, NOTHING) \
    X(Win_create_dynamic, win_create_dynamic, (DYNAMIC, NEW_WINDOW), AMONG_ALL, MADE_WINDOW) \
    X(Win_free, win_free, (NEW_WINDOW, NOTHING), FREEING_WINDOW, GONE(TPI_WINDOW)) \
    SYNC(X, fence, MODE, ON_WINDOW) \
    SYNC(X, start, EPOCH, ON_WINDOW) \
    SYNC(X, post, EPOCH, ON_WINDOW) \
    SYNC(X, complete, NOTHING, ON_WINDOW) \
    SYNC(X, wait, NOTHING, ON_WINDOW) \
    X(Win_test, win_test, (WINDOW, FLAG), POLLING ON_WINDOW, DONE_IF(*flag)) \
    SYNC(X, lock, LOCK, ON_TARGET) \
    SYNC(X, unlock, RANK, ON_TARGET) \
    SYNC(X, lock_all, MODE, ON_WINDOW) \
    SYNC(X, unlock_all, NOTHING, ON_WINDOW) \
    SYNC(X, flush, RANK, ON_TARGET) \
    SYNC(X, flush_local, RANK, ON_TARGET) \
    SYNC(X, flush_all, NOTHING, ON_WINDOW) \
    SYNC(X, flush_local_all, NOTHING, ON_WINDOW) \
    SYNC(X, sync, NOTHING, POLLING ON_WINDOW) \
    MAKER(X, Comm_dup, comm_dup, DUP, COPY) \
    MAKER(X, Comm_dup_with_info, comm_dup_with_info, DUP_INFO, COPY) \
    X(Comm_idup, comm_idup, (DUP, REQUEST), MAKING, MADE_AS(COPY) BEGAN(0)) \
    MAKER(X, Comm_split, comm_split, SPLIT, PART) \
    MAKER(X, Comm_split_type, comm_split_type, SPLIT_TYPE, PART) \
    MAKER(X, Comm_create, comm_create, CREATE, PART) \
    X(Comm_create_group, comm_create_group, (CREATE_GROUP, NOTHING), MAKING_APART, MADE_AS(GROUP)) \
    MAKER(X, Cart_create, cart_create, TOPOLOGY, PART) \
    MAKER(X, Cart_sub, cart_sub, CART_SUB, PART) \
    MAKER(X, Graph_create, graph_create, TOPOLOGY, PART) \
    MAKER(X, Dist_graph_create, dist_graph_create, DIST_GRAPH, PART) \
    MAKER(X, Dist_graph_create_adjacent, dist_graph_create_adjacent, ADJACENT, PART) \
    MAKER(X, Intercomm_create, intercomm_create, INTERCOMM, GROUP) \
    MAKER(X, Intercomm_merge, intercomm_merge, MERGE, PART) \
    MAKER(X, Comm_accept, comm_accept, PORT, PART) \
    MAKER(X, Comm_connect, comm_connect, PORT, PART) \
    MAKER(X, Comm_spawn, comm_spawn, SPAWN, PART) \
    MAKER(X, Comm_spawn_multiple, comm_spawn_multiple, SPAWN_MANY, PART) \
    X(Comm_join, comm_join, (JOIN, NOTHING), MAKING_FROM(MPI_COMM_SELF), MADE_AS(PART)) \
    X(Comm_free, comm_free, (FREE, NOTHING), FREEING, FREED) \
    X(Comm_disconnect, comm_disconnect, (FREE, NOTHING), FREEING, FREED) \
    X(Comm_set_name, comm_set_name, (SET_NAME, NOTHING), UNCOUNTED WITH_ALL, RENAMED)

#define NEWER_PLAIN_CALLS(X) SINCE_MPI_4( \
    PERSISTENT_FORM(X, Barrier, barrier, COMM, AMONG_ALL, 0) \
    X(Comm_idup_with_info, comm_idup_with_info, (DUP_INFO, REQUEST), MAKING, \
      MADE_AS(COPY) BEGAN(0)))

/* Those that have a form for large counts; that take no buffer; that MPI 4 added; and all. */
#define TPI_LARGE_CALLS(X) SIZED_CALLS(X) NEWER_SIZED_CALLS(X) TPI_POINTER_CALLS(X)
#define TPI_OTHER_CALLS(X) PLAIN_CALLS(X) NEWER_PLAIN_CALLS(X) TPI_POINTER_CALLS(X)
#define TPI_NEWER_CALLS(X) NEWER_SIZED_CALLS(X) NEWER_UNSIZED_CALLS(X) NEWER_PLAIN_CALLS(X)
#define TPI_OLDER_CALLS(X) SIZED_CALLS(X) UNSIZED_CALLS(X) TPI_POINTER_CALLS(X) PLAIN_CALLS(X)
#define TPI_CALLS(X) TPI_OLDER_CALLS(X) TPI_NEWER_CALLS(X)

/* clang-format on */

#define TPI_OPERATION_NUMBER(Name, ...) TPI_MPI_##Name,
enum { TPI_CALLS(TPI_OPERATION_NUMBER) TPI_OPERATIONS };

extern TPI_HIDDEN const char *const tpi_operation_names[TPI_OPERATIONS];

#endif
