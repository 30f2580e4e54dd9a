/* Moves known numbers of bytes, and knows nothing of tinyprof. The last word picks the scene. Each
 * case has a communicator of its own, with its name. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of these calls */

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))
#define NO_STATUS MPI_STATUS_IGNORE
#define HAS_MPI_4 (MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5)

enum { ROOM = 100 };
static int rank;
static char out[1000], in[1000];

static MPI_Comm named(MPI_Comm comm, const char *name) {
    MPI_Comm_set_name(comm, name);
    return comm;
}

static MPI_Comm copy_named(const char *name) {
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    return named(copy, name);
}

static int size_in(const MPI_Status *status) {
    int size;
    MPI_Get_count(status, MPI_BYTE, &size);
    return size;
}

static const char *const ways[] = {"Wait",    "Test",    "Waitany",  "Testany",
                                   "Waitall", "Testall", "Waitsome", "Testsome"};
enum { WAYS = 8, SLOTS = 4 };

/* Gives how many it completed. `next` is for the calls that take one request. */
static int try_once(int way, int next, MPI_Request *r, int *which, MPI_Status *s, int *result) {
    int done = 1;
    for (int i = 0; i < SLOTS; i++)
        which[i] = way < 2 ? next : i;
    *result = way == 0   ? MPI_Wait(r + next, s)
              : way == 1 ? MPI_Test(r + next, &done, s)
              : way == 2 ? MPI_Waitany(SLOTS, r, which, s)
              : way == 3 ? MPI_Testany(SLOTS, r, which, &done, s)
              : way == 4 ? MPI_Waitall(SLOTS, r, s)
              : way == 5 ? MPI_Testall(SLOTS, r, &done, s)
              : way == 6 ? MPI_Waitsome(SLOTS, r, &done, which, s)
                         : MPI_Testsome(SLOTS, r, &done, which, s);
    return way == 4 || way == 5 ? done * SLOTS : done;
}

/* Request i gets 1 << i bytes. */
static void complete(int way, MPI_Request *requests, bool ignoring) {
    MPI_Status statuses[SLOTS];
    for (int finished = 0, which[SLOTS], result; finished < SLOTS;) {
        int done =
            try_once(way, finished, requests, which, ignoring ? NO_STATUS : statuses, &result);
        for (int i = 0; !ignoring && i < done; i++)
            CHECK(statuses[i].MPI_TAG == which[i] && size_in(statuses + i) == 1 << which[i]);
        finished += done;
    }
}

/* Every kind of receive, completed in every way, with statuses and without. */
static void receives(void) {
    for (int way = 0; way < WAYS; way++) {
        MPI_Comm comm = copy_named(ways[way]);
        MPI_Request r[SLOTS], sent;
        MPI_Message message;
        MPI_Recv_init(in, ROOM, MPI_BYTE, 0, 0, comm, &r[0]);
        MPI_Recv_init(in + ROOM, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 3, comm, &r[3]);
        for (int ignoring = 0; ignoring < 2; ignoring++) {
            MPI_Start(&r[0]);
            MPI_Startall(1, &r[3]);
            MPI_Irecv(in + 200, ROOM, MPI_BYTE, 0, 1, comm, &r[1]);
            MPI_Isend(out, 4, MPI_BYTE, 0, 2, comm, &sent);
            MPI_Mprobe(0, 2, comm, &message, NO_STATUS);
            MPI_Imrecv(in + 300, ROOM, MPI_BYTE, &message, &r[2]);
            MPI_Wait(&sent, NO_STATUS);
            MPI_Send(out, 8, MPI_BYTE, 0, 3, comm);
            MPI_Send(out, 2, MPI_BYTE, 0, 1, comm);
            MPI_Send(out, 1, MPI_BYTE, 0, 0, comm);
            complete(way, r, ignoring);
        }
        MPI_Waitall(SLOTS, r, MPI_STATUSES_IGNORE); /* none is active */
        MPI_Request_free(&r[0]);
        MPI_Request_free(&r[3]);
    }
}

static MPI_Request posted(MPI_Comm comm, int sent) {
    MPI_Request request;
    MPI_Irecv(in, ROOM, MPI_BYTE, 0, 0, comm, &request);
    if (sent)
        MPI_Send(out, sent, MPI_BYTE, 0, 0, comm);
    return request;
}

static void unusual(void) {
    MPI_Status status;
    MPI_Message message;
    int flag = 0;
    MPI_Comm comm = copy_named("cancelled");
    MPI_Request request = posted(comm, 7);
    MPI_Wait(&request, &status);
    request = posted(comm, 0);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);

    comm = copy_named("asked");
    for (int freeing = 0; freeing < 2; freeing++) {
        request = posted(comm, 5 + freeing);
        for (flag = 0; !flag;)
            MPI_Request_get_status(request, &flag, freeing ? NO_STATUS : &status);
        freeing ? MPI_Request_free(&request) : MPI_Wait(&request, NO_STATUS);
    }

    /* Its handle comes again, for a request that is not ours. */
    comm = copy_named("freed");
    request = posted(comm, 9);
    MPI_Request_free(&request);
    PMPI_Irecv(in, ROOM, MPI_BYTE, 0, 0, comm, &request);
    MPI_Send(out, 3, MPI_BYTE, 0, 0, comm);
    MPI_Wait(&request, NO_STATUS);

    comm = copy_named("nobody");
    MPI_Irecv(in, ROOM, MPI_BYTE, MPI_PROC_NULL, 0, comm, &request);
    MPI_Wait(&request, NO_STATUS);
    MPI_Mprobe(MPI_PROC_NULL, 0, comm, &message, NO_STATUS);
    MPI_Imrecv(in, ROOM, MPI_BYTE, &message, &request);
    MPI_Wait(&request, NO_STATUS);
    MPI_Sendrecv(out, 6, MPI_BYTE, MPI_PROC_NULL, 0, in, ROOM, MPI_BYTE, MPI_PROC_NULL, 0, comm,
                 NO_STATUS);

    comm = copy_named("outlived");
    MPI_Request both[2];
    MPI_Recv_init(in, ROOM, MPI_BYTE, 0, 0, comm, &both[0]);
    MPI_Send_init(out, 11, MPI_BYTE, 0, 0, comm, &both[1]);
    MPI_Comm_free(&comm);
    for (int i = 0; i < 300; i++) {
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_free(&comm);
    }
    MPI_Startall(2, both);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

static int class_of(int code) {
    int class;
    MPI_Error_class(code, &class);
    return class;
}

static void print_error(MPI_Comm *comm, int *code, ...) {
    (void)comm;
    printf("raised %d, ", class_of(*code));
}

/* Two ranks. The second message does not fit. Prints all that the program can see. */
static void truncate_one(MPI_Comm comm, int way, bool persistent, bool ignoring) {
    MPI_Request r[SLOTS];
    MPI_Status statuses[SLOTS];
    int which[SLOTS], result;
    for (int i = 0; rank == 0 && i < SLOTS; i++)
        (persistent ? MPI_Recv_init : MPI_Irecv)(in + 8L * i, 4, MPI_BYTE, 1, i, comm, r + i);
    if (rank == 0 && persistent)
        MPI_Startall(SLOTS, r);
    MPI_Barrier(comm);
    for (int i = 0; rank == 1 && i < SLOTS; i++)
        MPI_Send(out, i == SLOTS - 1 ? 8 : 1, MPI_BYTE, 0, i, comm);
    MPI_Bcast(&result, 1, MPI_INT, 1, comm);
    for (int finished = 0; rank == 0 && finished < SLOTS;) {
        int done = try_once(way, finished, r, which, ignoring ? NO_STATUS : statuses, &result);
        finished += result == MPI_SUCCESS ? done : SLOTS;
        if (done || result != MPI_SUCCESS)
            printf("%s %s statuses gave %d, left %d\n", ways[way], ignoring ? "without" : "with",
                   class_of(result), r[SLOTS - 1] != MPI_REQUEST_NULL);
    }
    for (int i = 0; rank == 0 && i < SLOTS; i++)
        if (r[i] != MPI_REQUEST_NULL)
            MPI_Request_free(r + i);
}

static void truncated(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(print_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    for (int way = 0; way < WAYS; way++) {
        MPI_Comm comm = copy_named(ways[way]);
        for (int form = 0; form < 4; form++)
            truncate_one(comm, way, form / 2, form % 2);
    }
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* More live requests than a table of a fixed size would hold, and then a long run of short ones. */
static void many(void) {
    enum { LIVE = 100000, GROUP = 200 };
    static MPI_Request r[LIVE];
    static char got[LIVE][4];
    MPI_Comm comm = copy_named("many");
    for (int i = 0; i < LIVE; i += 2) {
        MPI_Recv_init(got[i], 4, MPI_BYTE, 0, 0, comm, r + i);
        MPI_Send_init(out, 3, MPI_BYTE, 0, 0, comm, r + i + 1);
    }
    for (int i = 0; i < LIVE; i += GROUP) {
        MPI_Startall(GROUP, r + i);
        MPI_Waitall(GROUP, r + i, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < LIVE; i++)
        MPI_Request_free(r + i);
    long before = peak_kib();
    for (int i = 0; i < 3 * LIVE; i++) {
        r[0] = posted(comm, 1);
        MPI_Wait(r, NO_STATUS);
    }
    printf("grew by %ld KiB\n", peak_kib() - before);
}

enum { THREADS = 4 };
static MPI_Comm thread_comms[THREADS];

static void *exchange(void *comm) {
    int size = 1 + (int)((MPI_Comm *)comm - thread_comms);
    char got[ROOM];
    for (int i = 0; i < 20000; i++) {
        MPI_Request r[2];
        MPI_Irecv(got, ROOM, MPI_BYTE, 0, 0, *(MPI_Comm *)comm, &r[0]);
        MPI_Isend(out, size, MPI_BYTE, 0, 0, *(MPI_Comm *)comm, &r[1]);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void threads(void) {
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        thread_comms[i] = copy_named((char[]){(char)('1' + i), 0});
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, exchange, &thread_comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

/* Of a tool that stands between the monitor and MPI. */
extern void (*after_wait)(void) __attribute__((weak));
static MPI_Request later;

static void post_again(void) {
    after_wait = NULL;
    later = posted(thread_comms[0], 20);
}

/* What another thread can do at any time: it gets a handle that a wait has freed, before that wait
 * has returned. */
static void reused(void) {
    thread_comms[0] = copy_named("later");
    MPI_Request request = posted(copy_named("earlier"), 10), earlier = request;
    after_wait = post_again;
    MPI_Wait(&request, NO_STATUS);
    printf("%s\n", later == earlier ? "the same handle" : "another handle");
    MPI_Wait(&later, NO_STATUS);
}

static void to_neighbors(MPI_Comm comm) {
    int counts[] = {3, 3, 5, 5}, offsets[] = {0, 10, 20, 30};
    MPI_Aint addresses[] = {0, 10, 20, 30};
    MPI_Datatype types[] = {MPI_BYTE, MPI_BYTE, MPI_BYTE, MPI_BYTE};
    MPI_Request request;
    MPI_Neighbor_allgather(out, 7, MPI_BYTE, in, 7, MPI_BYTE, comm);
    MPI_Neighbor_allgatherv(out, 3, MPI_BYTE, in, (int[]){3, 3, 3, 3}, offsets, MPI_BYTE, comm);
    MPI_Neighbor_alltoall(out, 7, MPI_BYTE, in, 7, MPI_BYTE, comm);
    MPI_Neighbor_alltoallv(out, counts, offsets, MPI_BYTE, in, counts, offsets, MPI_BYTE, comm);
    MPI_Ineighbor_alltoallw(out, counts, addresses, types, in, counts, addresses, types, comm,
                            &request);
    MPI_Wait(&request, NO_STATUS);
}

/* Two ranks. */
static void neighbors(void) {
    MPI_Comm comm, copy;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){1, 2}, (int[]){0, 0}, 0, &comm);
    to_neighbors(named(comm, "strip"));
    MPI_Comm_dup(comm, &copy);
    to_neighbors(named(copy, "its copy"));
    MPI_Cart_sub(comm, (int[]){1, 0}, &comm);
    to_neighbors(named(comm, "alone"));
    MPI_Graph_create(MPI_COMM_WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    to_neighbors(named(comm, "graph"));
    int one[] = {1}, other[] = {1 - rank};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank, other, one, 1 - rank, other, one,
                                   MPI_INFO_NULL, 0, &comm);
    to_neighbors(named(comm, "one way"));
}

static void paused(void) {
    MPI_Request both[2];
    MPI_Comm before = copy_named("before");
    MPI_Request early = posted(before, 2);
    MPI_Pcontrol(0);
    MPI_Wait(&early, NO_STATUS);
    MPI_Comm during = copy_named("during");
    MPI_Request late = posted(during, 4);
    MPI_Recv_init(in + ROOM, ROOM, MPI_BYTE, 0, 1, during, &both[0]);
    MPI_Send_init(out, 8, MPI_BYTE, 0, 1, during, &both[1]);
    MPI_Startall(2, both);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    MPI_Pcontrol(2);
    MPI_Barrier(during);
    MPI_Pcontrol(1, "a region, to other profilers");
    MPI_Pcontrol(-1, "a region, to other profilers");
    MPI_Wait(&late, NO_STATUS);
    MPI_Startall(2, both);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

static jmp_buf escape;

static void leave_by_jump(MPI_File *file, int *code, ...) {
    (void)file, (void)code;
    longjmp(escape, 1);
}

/* Two ranks. Each way of writing moves a number of bytes of its own, and reading one more. */
#define WAITED(...) (__VA_ARGS__, MPI_Wait(&request, NO_STATUS))
#define BOTH_WAYS(CALL, size, ...)                                                                 \
    (CALL(write, out, size, __VA_ARGS__), CALL(read, in, (size) + 1, __VA_ARGS__))
#define BLOCKING(verb, data, size, how, ...)                                                       \
    MPI_File_##verb##how(__VA_ARGS__, data, size, MPI_BYTE, NO_STATUS)
#define NONBLOCKING(verb, data, size, how, ...)                                                    \
    WAITED(MPI_File_i##verb##how(__VA_ARGS__, data, size, MPI_BYTE, &request))
#define SPLIT(verb, data, size, how, ...)                                                          \
    (MPI_File_##verb##how##_begin(__VA_ARGS__, data, size, MPI_BYTE),                              \
     MPI_File_##verb##how##_end(file, data, NO_STATUS))

static MPI_File opened(const char *name) {
    MPI_File file;
    MPI_Comm comm = copy_named(name);
    MPI_File_open(comm, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_free(&comm);
    return file;
}

static void blocking_files(void) {
    MPI_File file = opened("blocking");
    MPI_Status status;
    MPI_File_preallocate(file, 500);
    MPI_File_set_size(file, 1000);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    BOTH_WAYS(BLOCKING, 2, , file);
    BOTH_WAYS(BLOCKING, 4, _at, file, 50);
    BOTH_WAYS(BLOCKING, 6, _all, file);
    BOTH_WAYS(BLOCKING, 8, _at_all, file, 50);
    BOTH_WAYS(BLOCKING, 10, _shared, file);
    BOTH_WAYS(BLOCKING, 12, _ordered, file);
    BOTH_WAYS(SPLIT, 14, _all, file);
    BOTH_WAYS(SPLIT, 16, _at_all, file, 50);
    BOTH_WAYS(SPLIT, 18, _ordered, file);
    MPI_File_sync(file);
    MPI_File_read_at(file, 970, in, ROOM, MPI_BYTE, &status);
    CHECK(size_in(&status) == 30);
    MPI_File_close(&file);

    MPI_Errhandler handler;
    file = opened("left");
    MPI_File_create_errhandler(leave_by_jump, &handler);
    MPI_File_set_errhandler(file, handler);
    if (!setjmp(escape))
        MPI_File_write(file, out, -1, MPI_BYTE, NO_STATUS);
    MPI_File_write(file, out, 3, MPI_BYTE, NO_STATUS);
    MPI_File_close(&file);
    if (rank == 0)
        MPI_File_delete("left", MPI_INFO_NULL);
}

static void nonblocking_files(void) {
    MPI_File file = opened("nonblocking");
    MPI_Request request;
    MPI_File_write_at_all(file, 0, out, sizeof out, MPI_BYTE, NO_STATUS);
    BOTH_WAYS(NONBLOCKING, 2, , file);
    BOTH_WAYS(NONBLOCKING, 4, _at, file, 50);
    BOTH_WAYS(NONBLOCKING, 6, _all, file);
    BOTH_WAYS(NONBLOCKING, 8, _at_all, file, 50);
    BOTH_WAYS(NONBLOCKING, 10, _shared, file);
#if MPI_VERSION >= 4
    MPI_File_write_at_all_c(file, 0, out, sizeof out, MPI_BYTE, NO_STATUS);
#else
    MPI_File_write_at_all(file, 0, out, sizeof out, MPI_BYTE, NO_STATUS);
#endif
    MPI_File_close(&file);
}

static void access_window(MPI_Win window, int peer) {
    int values[8] = {0}, got[16];
    MPI_Request request;
    MPI_Put(values, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Get(got, 2, MPI_INT, peer, 1, 2, MPI_INT, window);
    MPI_Accumulate(values, 3, MPI_INT, peer, 4, 3, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(values, 2, MPI_INT, got + 2, 2, MPI_INT, peer, 4, 2, MPI_INT, MPI_SUM,
                       window);
    MPI_Fetch_and_op(values, got + 4, MPI_INT, peer, 4, MPI_SUM, window);
    MPI_Fetch_and_op(NULL, got + 5, MPI_INT, peer, 4, MPI_NO_OP, window);
    MPI_Compare_and_swap(values, values + 1, got + 6, MPI_INT, peer, 8, window);
    WAITED(MPI_Rput(values, 5, MPI_INT, peer, 10, 5, MPI_INT, window, &request));
    WAITED(MPI_Rget(got + 7, 6, MPI_INT, peer, 20, 6, MPI_INT, window, &request));
    WAITED(MPI_Raccumulate(values, 7, MPI_INT, peer, 30, 7, MPI_INT, MPI_SUM, window, &request));
    WAITED(MPI_Rget_accumulate(values, 1, MPI_INT, got + 13, 1, MPI_INT, peer, 4, 1, MPI_INT,
                               MPI_NO_OP, window, &request));
    MPI_Win_flush_all(window);
}

/* Two ranks. */
static void windows(void) {
    MPI_Comm comm = copy_named("passive");
    MPI_Win window;
    int *base, other = 1 - rank, flag = 0;
    MPI_Win_allocate(1000, sizeof(int), MPI_INFO_NULL, comm, &base, &window);
    MPI_Comm_free(&comm);
    MPI_Win_lock_all(0, window);
    access_window(window, other);
    access_window(window, MPI_PROC_NULL);
    MPI_Win_flush(other, window);
    MPI_Win_flush_local(other, window);
    MPI_Win_flush_local_all(window);
    MPI_Win_sync(window);
    MPI_Win_unlock_all(window);
    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window);
    MPI_Win_unlock(other, window);
    MPI_Win_free(&window);

    MPI_Group world, peer;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &peer);
    MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, copy_named("active"), &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put("sent", 5, MPI_CHAR, other, 0, 5, MPI_CHAR, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(strcmp((char *)base, "sent") == 0);
    MPI_Win_post(peer, 0, window);
    MPI_Win_start(peer, 0, window);
    MPI_Win_complete(window);
    while (!flag)
        flag = rank ? MPI_Win_test(window, &flag), flag : !MPI_Win_wait(window);
    MPI_Win_free(&window);

    comm = copy_named("others");
    MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, comm, &window);
    MPI_Win_free(&window);
    MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window);
    MPI_Win_attach(window, in, sizeof in);
    MPI_Win_detach(window, in);
    MPI_Win_free(&window);
}

/* Two ranks. */
static void newer(void) {
#if HAS_MPI_4
    MPI_Comm comm = copy_named("newer");
    MPI_Request request;
    int other = 1 - rank;
    MPI_Allreduce_init(out, in, 6, MPI_BYTE, MPI_BOR, comm, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++)
        WAITED(MPI_Start(&request));
    MPI_Request_free(&request);
    WAITED(MPI_Isendrecv(out, 5, MPI_BYTE, other, 0, in, ROOM, MPI_BYTE, other, 0, comm, &request));
    WAITED(MPI_Isendrecv_replace(in, 7, MPI_BYTE, other, 0, other, 0, comm, &request));
    if (rank == 0)
        MPI_Psend_init(out, 2, 10, MPI_BYTE, 1, 0, comm, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(in, 2, 10, MPI_BYTE, 0, 0, comm, MPI_INFO_NULL, &request);
    MPI_Startall(1, &request);
    WAITED(rank == 0 ? MPI_Pready_range(0, 1, request) : 0);
    MPI_Request_free(&request);
#endif
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv) {
#define SCENE(name)                                                                                \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(receives),       SCENE(unusual),
                  SCENE(truncated),      SCENE(many),
                  SCENE(threads),        SCENE(reused),
                  SCENE(neighbors),      SCENE(paused),
                  SCENE(blocking_files), SCENE(nonblocking_files),
                  SCENE(windows),        SCENE(newer)};
    const char *scene = argv[argc - 1];
    bool threaded = strcmp(scene, "threads") == 0 || strcmp(scene, "reused") == 0;
    int level = threaded ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, scene) == 0)
            scenes[i].play();
    return MPI_Finalize();
}
