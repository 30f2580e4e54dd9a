/* Every wrapped MPI call. wrap_c.c and wrap_fortran.c make their functions from these rows:
 *
 *     X(Name, name, PARAMETERS, before, after)
 *
 * `before` finds the communicator, and hands no argument to MPI, since any may be invalid.
 * `after` runs only if the call succeeded. wrap.h defines the words that both use. */
#ifndef TPI_MPI_TABLE_H
#define TPI_MPI_TABLE_H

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

/* What follows those lists. A row's PARAMETERS is one of each. */
#define NOTHING(A)
#define PERSISTENT(A)    INFO(A) REQUEST(A)

/* Families: the blocking, non-blocking and persistent forms of one call. */

#define SENDS(X, Name, name) \
    X(Name, name, (SEND, NOTHING), WITH(peer), MOVED(TO_PEER)) \
    X(I##name, i##name, (SEND, REQUEST), WITH(peer), BEGAN(TO_PEER)) \
    X(Name##_init, name##_init, (SEND, REQUEST), WITH(peer), PREPARED(TO_PEER))

#define BOTH_FORMS(X, Name, name, LIST, before, bytes) \
    X(Name, name, (LIST, NOTHING), before, MOVED(bytes)) \
    X(I##name, i##name, (LIST, REQUEST), before, BEGAN(bytes))

#define PERSISTENT_FORM(X, Name, name, LIST, before, bytes) \
    X(Name##_init, name##_init, (LIST, PERSISTENT), before, PREPARED(bytes))

#define COLLECTIVES(X, FORMS) \
    FORMS(X, Bcast, bcast, BCAST, WITH(root), ROOM_FOR(root)) \
    FORMS(X, Reduce, reduce, REDUCE, WITH(root), UNLESS_NOBODY(root, SENT_BYTES)) \
    FORMS(X, Allreduce, allreduce, ALLREDUCE, WITH_ALL, SENT_BYTES) \
    FORMS(X, Scan, scan, ALLREDUCE, WITH_ALL, SENT_BYTES) \
    FORMS(X, Exscan, exscan, ALLREDUCE, WITH_ALL, SENT_BYTES) \
    FORMS(X, Reduce_scatter_block, reduce_scatter_block, ALLREDUCE, WITH_ALL, SENT_BYTES) \
    FORMS(X, Reduce_scatter, reduce_scatter, REDUCE_V, WITH_ALL, OWN(counts, type)) \
    FORMS(X, Gather, gather, ROOTED, WITH(root), SHARE(SENT_OR(GOT_BYTES))) \
    FORMS(X, Gatherv, gatherv, GATHER_V, WITH(root), \
          SHARE(SENT_OR(OWN(got_counts, got_type)))) \
    FORMS(X, Scatter, scatter, ROOTED, WITH(root), SHARE(GOT_OR(SENT_BYTES))) \
    FORMS(X, Scatterv, scatterv, SCATTER_V, WITH(root), SHARE(GOT_OR(OWN(counts, type)))) \
    FORMS(X, Allgather, allgather, ALL, WITH_ALL, SENT_OR(GOT_BYTES)) \
    FORMS(X, Allgatherv, allgatherv, ALLGATHER_V, WITH_ALL, \
          SENT_OR(OWN(got_counts, got_type))) \
    FORMS(X, Alltoall, alltoall, ALL, WITH_ALL, SENT_OR(GOT_BYTES)) \
    FORMS(X, Alltoallv, alltoallv, ALL_V, WITH_ALL, \
          IN_PLACE(sent) ? SUM(got_counts, got_type, peers) : SUM(counts, type, peers)) \
    FORMS(X, Alltoallw, alltoallw, ALL_W, WITH_ALL, \
          IN_PLACE(sent) ? MIXED(got_counts, got_types, peers) : MIXED(counts, types, peers)) \
    FORMS(X, Neighbor_allgather, neighbor_allgather, ALL, WITH_ALL, SENT_BYTES) \
    FORMS(X, Neighbor_allgatherv, neighbor_allgatherv, ALLGATHER_V, WITH_ALL, SENT_BYTES) \
    FORMS(X, Neighbor_alltoall, neighbor_alltoall, ALL, WITH_ALL, SENT_BYTES) \
    FORMS(X, Neighbor_alltoallv, neighbor_alltoallv, ALL_V, WITH_ALL, \
          SUM(counts, type, neighbors)) \
    FORMS(X, Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_W, WITH_ALL, \
          MIXED(counts, types, neighbors))

/* Calls that take a buffer, and have a form for large counts. */
#define SIZED_CALLS(X) \
    SENDS(X, Send, send) \
    SENDS(X, Bsend, bsend) \
    SENDS(X, Ssend, ssend) \
    SENDS(X, Rsend, rsend) \
    X(Recv, recv, (RECV, STATUS), RECEIVING WITH(peer), MOVED(RECEIVED)) \
    X(Irecv, irecv, (RECV, REQUEST), WITH(peer), BEGAN(ROOM_FOR(peer))) \
    X(Recv_init, recv_init, (RECV, REQUEST), WITH(peer), PREPARED(ROOM_FOR(peer))) \
    X(Mrecv, mrecv, (MRECV, STATUS), RECEIVING MATCHED, MOVED(RECEIVED)) \
    X(Imrecv, imrecv, (MRECV, REQUEST), MATCHED, BEGAN(GOT_BYTES)) \
    X(Sendrecv, sendrecv, (SENDRECV, STATUS), RECEIVING WITH(peer), MOVED(TO_PEER + RECEIVED)) \
    X(Sendrecv_replace, sendrecv_replace, (REPLACE, STATUS), RECEIVING WITH(peer), \
      MOVED(ROOM_FOR(peer) + RECEIVED)) \
    COLLECTIVES(X, BOTH_FORMS)

#define NEWER_SIZED_CALLS(X) SINCE_MPI_4( \
    X(Isendrecv, isendrecv, (SENDRECV, REQUEST), WITH(peer), BEGAN(TO_PEER + ROOM_FOR(source))) \
    X(Isendrecv_replace, isendrecv_replace, (REPLACE, REQUEST), WITH(peer), \
      BEGAN(ROOM_FOR(peer) + ROOM_FOR(source))) \
    COLLECTIVES(X, PERSISTENT_FORM))

/* Calls that take a buffer, and have no such form. */
#define UNSIZED_CALLS(X)
#define NEWER_UNSIZED_CALLS(X)

/* Calls that give a pointer. They have a form for large counts, and in Fortran one for C_PTR. */
#define TPI_POINTER_CALLS(X)

#define MAKER(X, Name, name, LIST, how) X(Name, name, (LIST, NOTHING), MAKING, MADE_AS(how))

#define PLAIN_CALLS(X) \
    BOTH_FORMS(X, Barrier, barrier, COMM, WITH_ALL, 0) \
    X(Probe, probe, (PROBE, STATUS), WITH(peer), MOVED(0)) \
    X(Iprobe, iprobe, (IPROBE, STATUS), POLLING WITH(peer), MOVED(0)) \
    X(Mprobe, mprobe, (MPROBE, STATUS), WITH(peer), FOUND_IF(true)) \
    X(Improbe, improbe, (IMPROBE, STATUS), POLLING WITH(peer), FOUND_IF(*flag)) \
    X(Start, start, (REQUEST, NOTHING), FOR(1), STARTED(1)) \
    X(Startall, startall, (REQUESTS, NOTHING), FOR(VALUE(count)), STARTED(VALUE(count))) \
    X(Wait, wait, (REQUEST, STATUS), FOR(1), FINISHED(1)) \
    X(Waitall, waitall, (REQUESTS, STATUS), FOR(VALUE(count)), FINISHED(VALUE(count))) \
    X(Waitany, waitany, (WAIT_ANY, STATUS), FOR(VALUE(count)), FINISHED(VALUE(count))) \
    X(Waitsome, waitsome, (SOME, STATUS), FOR(VALUE(count)), FINISHED(VALUE(count))) \
    X(Test, test, (TEST_ONE, STATUS), POLLING FOR(1), FINISHED(1)) \
    X(Testall, testall, (TEST_ALL, STATUS), POLLING FOR(VALUE(count)), FINISHED(VALUE(count))) \
    X(Testany, testany, (TEST_ANY, STATUS), POLLING FOR(VALUE(count)), FINISHED(VALUE(count))) \
    X(Testsome, testsome, (SOME, STATUS), POLLING FOR(VALUE(count)), FINISHED(VALUE(count))) \
    MAKER(X, Comm_dup, comm_dup, DUP, COPY) \
    MAKER(X, Comm_dup_with_info, comm_dup_with_info, DUP_INFO, COPY) \
    X(Comm_idup, comm_idup, (DUP, REQUEST), MAKING, MADE_AS(COPY) BEGAN(0)) \
    MAKER(X, Comm_split, comm_split, SPLIT, PART) \
    MAKER(X, Comm_split_type, comm_split_type, SPLIT_TYPE, PART) \
    MAKER(X, Comm_create, comm_create, CREATE, PART) \
    MAKER(X, Comm_create_group, comm_create_group, CREATE_GROUP, GROUP) \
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
    PERSISTENT_FORM(X, Barrier, barrier, COMM, WITH_ALL, 0) \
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

#endif
