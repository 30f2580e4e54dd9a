#include "core/run/identity.h"

#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "base/variable.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static tpi_identity who;
const tpi_identity *const tpi_who = &who;

/* Where launchers put a process's rank and, if they tell, the number of ranks and what names this
 * launch. Open MPI's ranks may differ in Slurm's variables: only some are started through srun. */
typedef struct launcher {
    const char *rank, *ranks, *names[4];
} launcher;

static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {.rank = "PMIX_RANK"},
    {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PALS_APID", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {.rank = "PALS_RANKID"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}}};

static int launcher_rank(void) {
    for (size_t i = 0; i < TPI_COUNT(launchers); i++)
        if (tpi_number_in(launchers[i].rank) >= 0)
            return (int)tpi_number_in(launchers[i].rank);
    return 0;
}

/* The first that gives both a rank and a number of ranks, or NULL. */
static const launcher *find_launcher(void) {
    for (const launcher *l = launchers; l < launchers + TPI_COUNT(launchers); l++) {
        long number = tpi_number_in(l->rank), count = tpi_number_in(l->ranks);
        if (number >= 0 && number < count && count <= INT_MAX)
            return l;
    }
    return NULL;
}

void tpi_ask_launcher(int *rank, int *ranks) {
    const launcher *found = find_launcher();
    if (found) {
        *rank = (int)tpi_number_in(found->rank);
        *ranks = (int)tpi_number_in(found->ranks);
    }
}

uint64_t tpi_launch_hash(void) {
    const launcher *found = find_launcher();
    uint64_t hash = 0;
    for (size_t i = 0; found && i < TPI_COUNT(found->names) && found->names[i]; i++) {
        const char *value = getenv(found->names[i]);
        if (value)
            hash = tpi_hash_word(hash + tpi_hash_text(value, strlen(value)));
    }
    return hash ? hash : tpi_hash_text(who.job_id, strlen(who.job_id));
}

static const char *job_id(void) {
    static const char *const names[] = {"SLURM_JOB_ID", "SLURM_JOBID",  "PBS_JOBID", "LSB_JOBID",
                                        "FLUX_JOB_ID",  "COBALT_JOBID", "JOB_ID"};
    for (size_t i = 0; i < TPI_COUNT(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value)
            return value;
    }
    return "";
}

static void read_command(int argc, char **argv) {
    tpi_text text = tpi_text_in(who.command, sizeof who.command);
    for (int i = 0; i < argc && argv[i]; i++)
        tpi_printf(&text, "%s%s", i ? " " : "", argv[i]);
    if (!text.length)
        tpi_put(&text, program_invocation_name);
}

void tpi_identity_read(int argc, char **argv, bool is_forked_child) {
    read_command(argc, argv);
    if (!getcwd(who.directory, sizeof who.directory))
        who.directory[0] = '\0';
    if (gethostname(who.host, sizeof who.host - 1) != 0)
        who.host[0] = '\0';
    tpi_format(who.job_id, sizeof who.job_id, "%s", job_id());
    who.launcher_rank = launcher_rank();
    who.start_time = time(NULL);
    who.cpus = tpi_process_cpus();
    who.memory_limit = tpi_process_memory_limit("");
    who.is_forked_child = is_forked_child;
}

void tpi_identity_set_directory(const char *directory) {
    tpi_format(who.directory, sizeof who.directory, "%s", directory);
}
