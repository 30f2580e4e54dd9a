#include "base/launchers.h"

#include "base/variable.h"

#include <sys/socket.h>

/* A launcher stands before those that it may run under. */
const tpi_launcher tpi_launchers[TPI_LAUNCHERS] = {
    {"OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     "PMIX_SERVER_URI2",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     true},
    [TPI_HYDRA] = {"MPI_LOCALNRANKS", {"PMI_PORT"}, NULL, "MPI_LOCALNRANKS", true},
    {.sign = "PALS_APID", .job_names = {"PALS_APID"}, .host_ranks = "PALS_LOCAL_SIZE"},
    {.sign = "ALPS_APP_ID", .job_names = {"ALPS_APP_ID"}},
    {.sign = "FLUX_JOB_ID", .job_names = {"FLUX_JOB_ID"}},
    {.sign = "SLURM_STEP_ID",
     .job_names = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_SRUN_COMM_PORT"},
     .host_name = "SLURM_NODEID",
     .host_ranks = "SLURM_STEP_TASKS_PER_NODE"},
    {.sign = "PMIX_NAMESPACE", .job_names = {"PMIX_NAMESPACE"}}};

const tpi_launcher *tpi_find_launcher(void) {
    for (const tpi_launcher *l = tpi_launchers; l < tpi_launchers + TPI_LAUNCHERS; l++)
        if (getenv(l->sign))
            return l;
    return NULL;
}

tpi_hydra tpi_find_hydra(void) {
    int socket = (int)tpi_number_in("PMI_FD");
    struct ucred peer = {0};
    if (getenv(tpi_launchers[TPI_HYDRA].sign))
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return (tpi_hydra){socket, peer.pid};
}
