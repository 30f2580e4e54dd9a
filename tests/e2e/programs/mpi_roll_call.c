/* The roll call of a job too large to launch, with no MPI: each word after the job's size is a
 * host, as FIRST:STRIDE:COUNT:DELAY_MILLISECONDS. A host is one process, or under "ranks" one for
 * each rank. Each prints the size of its team, having waited for the whole of it as MPI would. */
#include "addons/mpi/board.h"
#include "addons/mpi/crew.h"
#include "addons/mpi/hosts.h"
#include "addons/mpi/roll.h"
#include "base/compiler.h"
#include "core/run/addon.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 1 << 16, PATIENCE_SECONDS = 100 };

static struct {
    int entered, notes;
    int teams[MOST_RANKS]; /* the size of the team that each rank has come to form */
} * job;
static int ranks, profiled;
static char present[MOST_RANKS];

/* NOLINTBEGIN(readability-*,misc-unused-parameters): MPI's own declarations */

int PMPI_Publish_name(const char *name, MPI_Info info, const char *port) {
    (void)info;
    __atomic_add_fetch(&job->notes, 1, __ATOMIC_SEQ_CST);
    return symlink(port, name);
}

int PMPI_Unpublish_name(const char *name, MPI_Info info, const char *port) {
    (void)info, (void)port;
    return unlink(name);
}

int PMPI_Lookup_name(const char *name, MPI_Info info, char *port) {
    (void)info;
    return readlink(name, port, MPI_MAX_PORT_NAME - 1) < 0;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
int PMPI_Comm_get_errhandler(MPI_Comm comm, MPI_Errhandler *handler) {
    return 0;
}

int PMPI_Comm_set_errhandler(MPI_Comm comm, MPI_Errhandler handler) {
    return 0;
}

int PMPI_Errhandler_free(MPI_Errhandler *handler) {
    return 0;
}

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *found, MPI_Status *status) {
    return 0;
}

/* NOLINTEND(readability-*,misc-unused-parameters) */

typedef struct mock_host {
    int first, stride, count, delay;
} mock_host;

static void leave_mpi_init(const mock_host *host, int count) {
    alarm(PATIENCE_SECONDS);
    __atomic_add_fetch(&job->entered, count, __ATOMIC_SEQ_CST);
    while (TPI_ACQUIRE(job->entered) < profiled)
        usleep(20000);
    usleep(1000 * (unsigned)host->delay);
}

static void form_team(const mock_host *own) {
    int size = 0, members = 0;
    for (int rank = 0; rank < ranks; rank++)
        size += present[rank];
    for (int i = 0, rank = own->first; i < own->count; i++, rank += own->stride)
        if (present[rank])
            TPI_PUBLISH(job->teams[rank], size), members++;
    for (int rank = 0; members && rank < ranks; rank++)
        while (present[rank] && TPI_ACQUIRE(job->teams[rank]) != size)
            usleep(20000);
    printf("%d\n", members ? size : 0);
}

static void be_head(const mock_host *host, bool has_names) {
    leave_mpi_init(host, host->count);
    for (int i = 0; i < host->count; i++)
        present[host->first + i * host->stride] = 1;
    tpi_board_open(1, has_names ? NULL : ".");
    if (tpi_hosts_agree(present, ranks, has_names) != TPI_ACCORD_TEAM)
        memset(present, 0, sizeof present);
    form_team(host);
    tpi_board_close();
}

/* As the head it turns the others away, and otherwise it is turned away. */
static void be_of_another_release(int rank) {
    tpi_hand own = {rank, ranks, false, TPI_CORE_VERSION + 1};
    if (tpi_crew_is_head())
        tpi_crew_muster(&own, present);
    else
        tpi_crew_report(&own, present, (size_t)ranks + 1);
    present[rank] = 1;
    form_team(&(mock_host){rank, 1, 1, 0});
    tpi_roll_close();
}

static void be_rank(const mock_host *host, int rank) {
    char node[16];
    snprintf(node, sizeof node, "%d", host->first);
    setenv("SLURM_NODEID", node, 1);
    tpi_roll_open();
    leave_mpi_init(host, 1);
    const char *odd = getenv("OTHER_RELEASE");
    if (odd && rank == strtol(odd, NULL, 10)) {
        be_of_another_release(rank);
        return;
    }
    tpi_roll roll = tpi_roll_call(rank, ranks, false);
    for (int i = 0; roll.outcome == TPI_ROLL_TEAM && i < roll.count; i++)
        present[roll.members ? roll.members[i] : i] = 1;
    form_team(&(mock_host){rank, 1, 1, 0});
    tpi_roll_close();
}

static mock_host parse(char *word) {
    int numbers[4];
    for (int i = 0; i < 4; i++)
        numbers[i] = (int)strtol(word + (i > 0), &word, 10);
    return (mock_host){numbers[0], numbers[1], numbers[2], numbers[3]};
}

/* argv[1] is "names", "folder" or "ranks". */
int main(int argc, char **argv) {
    bool has_ranks = strcmp(argv[1], "ranks") == 0;
    job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ranks = (int)strtol(argv[2], NULL, 10);
    for (int i = 3; i < argc; i++)
        profiled += parse(argv[i]).count;
    for (int i = 3; i < argc; i++) {
        mock_host host = parse(argv[i]);
        for (int j = 0; j < (has_ranks ? host.count : 1); j++) {
            if (fork() != 0)
                continue;
            if (has_ranks)
                be_rank(&host, host.first + j * host.stride);
            else
                be_head(&host, strcmp(argv[1], "names") == 0);
            return 0;
        }
    }
    int failed = 0;
    for (int status; wait(&status) > 0;)
        failed |= status;
    fprintf(stderr, "%d\n", job->notes);
    return failed != 0;
}
