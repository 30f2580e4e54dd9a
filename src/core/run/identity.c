#include "core/run/identity.h"

#include "base/process.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static tpi_identity who;
const tpi_identity *const tpi_who = &who;

/* Where launchers put a process's rank and, if they tell, the number of ranks. */
static const struct {
    const char *rank, *ranks;
} launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                 {"PMIX_RANK", NULL},
                 {"PMI_RANK", "PMI_SIZE"},
                 {"PALS_RANKID", NULL},
                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};

/* -1 if the variable is not set. */
static long number_in(const char *variable) {
    const char *value = variable ? getenv(variable) : NULL;
    return value && *value ? strtol(value, NULL, 10) : -1;
}

static int launcher_rank(void) {
    for (size_t i = 0; i < TPI_COUNT(launchers); i++)
        if (number_in(launchers[i].rank) >= 0)
            return (int)number_in(launchers[i].rank);
    return 0;
}

void tpi_ask_launcher(int *rank, int *ranks) {
    for (size_t i = 0; i < TPI_COUNT(launchers); i++) {
        long number = number_in(launchers[i].rank), count = number_in(launchers[i].ranks);
        if (number >= 0 && number < count && count <= INT_MAX) {
            *rank = (int)number;
            *ranks = (int)count;
            return;
        }
    }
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
