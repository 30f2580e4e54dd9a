/* Makes known MPI calls, for the monitor to count. The word after "--" picks the scene. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <tinyprof.h>
#include <tinyprof/mpi.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of these calls */

#define WORLD MPI_COMM_WORLD
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

static int rank, ranks, other;
static int in[64], out[64];
static MPI_Status statuses[4];

static MPI_Comm named_copy(const char *name) {
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, name);
    return copy;
}

/* Two ranks. */
static void pairs(void) {
    TP_FUNCTION();
    MPI_Comm a = named_copy("a"), b = named_copy("b"), c = named_copy("c");
    MPI_Request r[4];
    MPI_Message message;
    if (rank == 0) {
        MPI_Send(in, 3, MPI_INT, 1, 0, a);
        MPI_Ssend(in, 5, MPI_INT, 1, 0, a);
    } else {
        MPI_Recv(out, 64, MPI_INT, 0, 0, a, MPI_STATUS_IGNORE);
        MPI_Mprobe(0, 0, a, &message, statuses);
        MPI_Mrecv(out, 64, MPI_INT, &message, statuses);
        CHECK(statuses[0].MPI_SOURCE == 0);
    }
    MPI_Send(in, 9, MPI_INT, MPI_PROC_NULL, 0, a);
    MPI_Sendrecv(in, 2, MPI_INT, other, 0, out, 64, MPI_INT, other, 0, a, MPI_STATUS_IGNORE);

    /* Small sends finish at once, and may share one handle. */
    MPI_Irecv(out, 1, MPI_INT, other, 0, a, &r[0]);
    MPI_Irecv(out + 1, 2, MPI_INT, other, 0, b, &r[1]);
    MPI_Isend(in, 1, MPI_INT, other, 0, a, &r[2]);
    MPI_Isend(in, 2, MPI_INT, other, 0, b, &r[3]);
    MPI_Request moved = r[1];
    MPI_Wait(&r[2], statuses);
    MPI_Wait(&r[0], statuses);
    MPI_Wait(&moved, statuses);
    MPI_Waitall(1, &r[3], statuses);
    MPI_Wait(&moved, statuses);

    MPI_Recv_init(out, 4, MPI_INT, other, 0, c, &r[0]);
    MPI_Send_init(in, 4, MPI_INT, other, 0, c, &r[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, r);
        MPI_Waitall(2, r, statuses);
    }
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
}

/* One rank. MPI hands out the first request's handle again, and it is copied to the same place. */
static void copies(void) {
    MPI_Comm first = named_copy("first"), second = named_copy("second");
    MPI_Request waited, posted;
    MPI_Irecv(out, 1, MPI_INT, 0, 0, first, &waited);
    MPI_Send(in, 1, MPI_INT, 0, 0, first);
    MPI_Wait(&waited, statuses);
    double before = 0, after = 0;
    tp_timer_totals("MPI_Send", NULL, &before);
    for (int i = 0; i < 5; i++) {
        MPI_Irecv(out, 1, MPI_INT, 0, 0, second, &posted);
        MPI_Send(in, 1, MPI_INT, 0, 0, second);
        waited = posted;
        MPI_Wait(&waited, statuses);
    }
    tp_timer_totals("MPI_Send", NULL, &after);
    printf("%.17g\n", after - before);
}

/* One rank. The requests of one MPI_Startall belong to two communicators. */
static void started(void) {
    MPI_Comm first = named_copy("first"), second = named_copy("second");
    MPI_Request r[2];
    MPI_Send_init(in, 1, MPI_INT, 0, 0, first, &r[0]);
    MPI_Send_init(in, 3, MPI_SHORT, 0, 0, second, &r[1]);
    MPI_Startall(2, r);
    MPI_Recv(out, 1, MPI_INT, 0, 0, first, statuses);
    MPI_Recv(out, 3, MPI_SHORT, 0, 0, second, statuses);
    MPI_Waitall(2, r, statuses);
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
}

/* One rank. A pause, a file and a receive all begin in one run, and last into the next. */
static void second_run(void) {
    MPI_Comm kept = named_copy("kept"), gone = named_copy("gone");
    MPI_Request request;
    MPI_File file;
    MPI_File_open(gone, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_Comm_free(&gone);
    MPI_Irecv(out, 1, MPI_INT, 0, 0, kept, &request);
    MPI_Send(in, 1, MPI_INT, 0, 0, kept);
    MPI_Pcontrol(0);
    CHECK(tp_finalize() == TP_OK &&
          tp_initialize(2, (char *[]){"", "tiny_profiler.profile_file=second.json"}) == TP_OK);
    tp_pause();
    tp_resume();
    MPI_Barrier(kept);
    MPI_Pcontrol(1);
    MPI_Wait(&request, statuses);
    MPI_File_close(&file);
}

/* Two ranks. Arguments that MPI ignores are given as rubbish. */
static void collectives(void) {
    int counts[] = {1, 3}, offsets[] = {0, 8}, own[] = {counts[rank], counts[rank]};
    int root = rank == 0, two = 2, periodic = 1;
    MPI_Datatype types[] = {MPI_INT, MPI_INT}, triple, none = MPI_DATATYPE_NULL;
    MPI_Request request;
    MPI_Comm ring;
    MPI_Type_vector(3, 1, 2, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Bcast(in, 2, triple, 0, WORLD);
    MPI_Type_free(&triple);
    MPI_Allreduce(MPI_IN_PLACE, out, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce(in, out, 2, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Gather(root ? MPI_IN_PLACE : in, root ? 99 : 2, root ? none : MPI_INT, out, root ? 2 : 99,
               root ? MPI_INT : none, 0, WORLD);
    MPI_Scatterv(in, root ? counts : NULL, root ? offsets : NULL, root ? MPI_INT : none,
                 root ? MPI_IN_PLACE : out, root ? 99 : 3, root ? none : MPI_INT, 0, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, none, out, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoall(in, 3, MPI_INT, out, 3, MPI_INT, WORLD);
    MPI_Alltoallv(in, counts, offsets, MPI_INT, out, own, offsets, MPI_INT, WORLD);
    MPI_Alltoallw(in, counts, offsets, types, out, own, (int[]){0, 16}, types, WORLD);
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Iallreduce(in, out, 7, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Cart_create(WORLD, 1, &two, &periodic, 0, &ring);
    MPI_Neighbor_alltoallv(in, (int[]){2, 2}, offsets, MPI_INT, out, (int[]){2, 2}, offsets,
                           MPI_INT, ring);
#if MPI_VERSION >= 4
    MPI_Comm newer = named_copy("MPI 4");
    MPI_Alltoallv_c(in, (MPI_Count[]){2, 2}, (MPI_Aint[]){0, 8}, MPI_INT, out, (MPI_Count[]){2, 2},
                    (MPI_Aint[]){0, 8}, MPI_INT, newer);
    MPI_Bcast_init(in, 3, MPI_INT, 0, newer, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#endif
}

/* Four ranks. */
static void family(void) {
    MPI_Comm half, inter, merged, later, some, again, part;
    MPI_Group world, first_three;
    MPI_Request request;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Comm_set_name(half, "first name");
    MPI_Comm_set_name(half, rank % 2 ? "odd \"ones\"" : "even");
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
    MPI_Comm_set_name(inter, "bridge");
    int root = rank % 2 ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(in, 1, MPI_INT, root, inter);
    MPI_Intercomm_merge(inter, rank % 2, &merged);
    MPI_Comm_set_name(merged, "merged");
    MPI_Comm_idup(WORLD, &later, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(later);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 3, (int[]){0, 1, 2}, &first_three);
    if (rank < 3) {
        MPI_Comm_create_group(WORLD, first_three, 0, &some);
        MPI_Comm_set_name(some, "three");
    }
    MPI_Comm_split(WORLD, rank == 3 ? 0 : MPI_UNDEFINED, 0, &part);
    MPI_Comm_free(&later);
    MPI_Comm_dup(WORLD, &again);
    MPI_Barrier(again);
    MPI_Barrier(again);
    PMPI_Comm_dup(WORLD, &again);
    MPI_Comm_set_name(again, "made unseen");
    MPI_Barrier(again);
}

static int errors_seen;

static void count_error(MPI_Comm *comm, int *code, ...) {
    (void)comm, (void)code;
    errors_seen++;
}

/* MPICH 5 forgets an error that a handler has seen. */
#if MPI_VERSION >= 5
#define FAILS(call) ((call), 1)
#else
#define FAILS(call) ((call) != MPI_SUCCESS)
#endif

static void errors(void) {
    MPI_Errhandler handler;
    MPI_Comm null = MPI_COMM_NULL;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    CHECK(FAILS(MPI_Send(in, 1, MPI_DATATYPE_NULL, 0, 0, WORLD)));
    CHECK(FAILS(MPI_Send(in, 1, MPI_INT, ranks, 0, WORLD)));
    CHECK(FAILS(MPI_Barrier(MPI_COMM_NULL)));
    CHECK(FAILS(MPI_Comm_free(&null)));
    CHECK(FAILS(MPI_Wait(NULL, MPI_STATUS_IGNORE)));
    CHECK(FAILS(MPI_Isend(in, -1, MPI_INT, 0, 0, WORLD, NULL)));
    printf("%d errors\n", errors_seen);
}

static long peak_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void churn(void) {
    long before = 0;
    for (int i = 0; i < 100000; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
        before = i == 1000 ? peak_kib() : before;
    }
    printf("grew by %ld KiB\n", peak_kib() - before);
}

static void *talk(void *comm) {
    for (int i = 0, value = 0; i < 2000; i++) {
        MPI_Request request;
        MPI_Comm copy;
        MPI_Irecv(&value, 1, MPI_INT, 0, 0, *(MPI_Comm *)comm, &request);
        MPI_Send(&i, 1, MPI_INT, 0, 0, *(MPI_Comm *)comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Send(&i, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
        if (i % 10 == 0) {
            MPI_Comm_dup(*(MPI_Comm *)comm, &copy);
            MPI_Comm_free(&copy);
        }
    }
    return NULL;
}

static void *wait_for_word(void *comm) {
    MPI_Recv(out, 1, MPI_INT, other, 5, *(MPI_Comm *)comm, MPI_STATUS_IGNORE);
    return NULL;
}

static bool dump_has(const char *id, const char *part) {
    char *json = NULL;
    CHECK(tp_mpi_dump(id, &json) == TP_OK);
    bool has = strstr(json, part);
    free(json);
    return has;
}

/* On rank 0, a receive stays in progress while other threads fill its communicator's ring. Rank 1
 * ends it, because MPICH 4.0 can lose the wake-up when a process sends to itself. */
static void threads(void) {
    MPI_Comm comms[3], world = WORLD;
    pthread_t workers[3], waiter;
    if (rank == 1) {
        wait_for_word(&world);
        MPI_Send(in, 1, MPI_INT, 0, 5, WORLD);
        return;
    }
    pthread_create(&waiter, NULL, wait_for_word, &world);
    while (!dump_has("world", "\"in_progress\":true")) {
    }
    for (int i = 0; i < 3; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, talk, &comms[i]);
    for (int i = 0; i < 20; i++)
        CHECK(dump_has(NULL, "\"self.3\""));
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
    CHECK(dump_has("world", "\"in_progress\":true"));
    MPI_Send(in, 1, MPI_INT, 1, 5, WORLD);
    pthread_join(waiter, NULL);
    CHECK(!dump_has("world", "\"in_progress\":true"));
}

static void inspect(void) {
    MPI_Comm gone = named_copy("gone"), kept = named_copy("kept");
    tp_mpi_record records[8], found;
    char *json = NULL;
    int flag = 0;
    MPI_Barrier(gone);
    for (int i = 0; i < 100; i++)
        MPI_Iprobe(0, 0, gone, &flag, MPI_STATUS_IGNORE);
    CHECK(tp_mpi_find(gone, &found) == TP_OK);
    MPI_Comm_free(&gone);
    CHECK(tp_mpi_find(gone, records) == TP_NOT_FOUND && tp_mpi_find(kept, NULL) == TP_BAD_CALL);
    CHECK(tp_mpi_dump("no such id", &json) == TP_NOT_FOUND && !json);
    CHECK(tp_mpi_list(records, 1) == 4 && tp_mpi_list(records, 8) == 4);
    if (rank != 1)
        return;
    CHECK(tp_mpi_dump(found.id, &json) == TP_OK);
    printf("{\"one\": %s, \"listed\": [", json);
    free(json);
    for (const tp_mpi_record *r = records; r < records + 4; r++)
        printf("%s\"%s|%s|%s|%s|%d|%d|%d\"", r > records ? "," : "", r->id, r->parent, r->name,
               r->made_by, r->size, r->rank, r->freed);
    CHECK(tp_mpi_dump(NULL, &json) == TP_OK);
    printf("], \"all\": %s}\n", json);
    free(json);
}

/* Records of other headers than the library's, which end at a page that cannot be written. */
static void sizes(void) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *end = pages + page;
    CHECK(mprotect(end, page, PROT_NONE) == 0);
    for (size_t bytes = 128; bytes <= sizeof(tp_mpi_record) + 64; bytes += 8) {
        char *first = memset(end - 2 * bytes, '?', 2 * bytes), *second = first + bytes;
        CHECK(tp_mpi_private_list((void *)first, 2, bytes) == 2);
        CHECK(strcmp(first, "world") == 0 && strcmp(second, "self") == 0);
        CHECK(tp_mpi_private_find(WORLD, memset(second, '?', bytes), bytes) == TP_OK);
        CHECK(memcmp(first, second, bytes) == 0);
        CHECK(bytes <= sizeof(tp_mpi_record) || end[-1] == 0);
    }
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int main(int argc, char **argv) {
#define SCENE(name)                                                                                \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(pairs),  SCENE(copies),  SCENE(collectives), SCENE(family),
                  SCENE(errors), SCENE(churn),   SCENE(threads),     SCENE(inspect),
                  SCENE(sizes),  SCENE(started), SCENE(second_run)};
    const char *scene = argv[argc - 1];
    int level = strcmp(scene, "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    other = 1 - rank;
    CHECK(tp_initialize(argc, argv) == TP_OK);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, scene) == 0)
            scenes[i].play();
    return MPI_Finalize();
}
