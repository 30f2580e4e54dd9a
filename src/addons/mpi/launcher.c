#include "addons/mpi/launcher.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/variable.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct job_launcher {
    const char *sign;         /* a variable that only it sets */
    const char *job_names[4]; /* variables that name the job */
    const char *host_name;    /* one that tells its hosts apart */
    const char *host_ranks;   /* one that starts with the number of ranks on a host */
    bool serves_names;
} job_launcher;

/* A launcher stands before those that it may run under. Hydra is MPICH's, and Intel MPI's. */
enum { HYDRA = 1 };
static const job_launcher launchers[] = {
    {"OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     "PMIX_SERVER_URI2",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     true},
    [HYDRA] = {"MPI_LOCALNRANKS", {"PMI_PORT"}, NULL, "MPI_LOCALNRANKS", true},
    {.sign = "PALS_APID", .job_names = {"PALS_APID"}, .host_ranks = "PALS_LOCAL_SIZE"},
    {.sign = "ALPS_APP_ID", .job_names = {"ALPS_APP_ID"}},
    {.sign = "FLUX_JOB_ID", .job_names = {"FLUX_JOB_ID"}},
    {.sign = "SLURM_STEP_ID",
     .job_names = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_SRUN_COMM_PORT"},
     .host_name = "SLURM_NODEID",
     .host_ranks = "SLURM_STEP_TASKS_PER_NODE"},
    {.sign = "PMIX_NAMESPACE", .job_names = {"PMIX_NAMESPACE"}}};

static const job_launcher *find_launcher(void) {
    for (const job_launcher *l = launchers; l < launchers + TPI_COUNT(launchers); l++)
        if (getenv(l->sign))
            return l;
    return NULL;
}

static uint64_t add_variable(uint64_t key, const char *variable) {
    const char *value = variable ? getenv(variable) : NULL;
    return value ? tpi_hash_word(key + tpi_hash_text(value, strlen(value))) : key;
}

static uint64_t add_job_names(uint64_t key, const job_launcher *l) {
    for (size_t i = 0; i < TPI_COUNT(l->job_names); i++)
        key = add_variable(key, l->job_names[i]);
    return key;
}

/* No variable names a job of Hydra's. But each host has a process that serves that job alone, and
 * has made every rank a socket. Gives its pid, or 0. */
static pid_t hydra_proxy(void) {
    struct ucred peer = {0};
    socklen_t bytes = sizeof peer;
    if (getenv(launchers[HYDRA].sign))
        getsockopt((int)tpi_number_in("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &bytes);
    return peer.pid;
}

/* The proxy's answer has the job's name. This is PMI's protocol, and the question changes nothing.
 */
static uint64_t ask_hydra(void) {
    static const char question[] = "cmd=get_my_kvsname\n";
    int descriptor = (int)tpi_number_in("PMI_FD");
    if (send(descriptor, question, strlen(question), MSG_NOSIGNAL) < 0)
        return 0;
    uint64_t key = 0;
    for (char byte = 0; byte != '\n';) {
        ssize_t count = read(descriptor, &byte, 1);
        if (count == 1)
            key = tpi_hash_word(key + (unsigned char)byte);
        else if (count == 0 || (errno != EINTR && errno != EAGAIN))
            return 0;
    }
    return key;
}

/* Of every launcher, since jobs that run side by side may have inherited the same variables. */
uint64_t tpi_launcher_host_key(void) {
    const job_launcher *found = find_launcher();
    uint64_t key = tpi_hash_word((uint64_t)hydra_proxy());
    if (!found || !add_job_names(key, found))
        return 0;
    for (const job_launcher *l = launchers; l < launchers + TPI_COUNT(launchers); l++)
        key = add_job_names(key, l);
    return add_variable(key, found->host_name);
}

uint64_t tpi_launcher_job_key(void) {
    const job_launcher *found = find_launcher();
    if (found == &launchers[HYDRA])
        return hydra_proxy() ? ask_hydra() : 0;
    return found ? add_job_names(0, found) : 0;
}

bool tpi_launcher_uses_one_host(int ranks) {
    const job_launcher *found = find_launcher();
    return found && tpi_number_in(found->host_ranks) == ranks && !getenv("OMPI_MCA_async_mpi_init");
}

bool tpi_launcher_serves_names(void) {
    const job_launcher *found = find_launcher();
    return found && found->serves_names;
}
