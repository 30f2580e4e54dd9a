/* What tells runs apart. It is read once, at the start, because a dying process cannot. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/process.h"
#include "core/run/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

tpi_identity tpi_who;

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

static const char *first_variable(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return "";
}

static void read_command(int argc, char **argv) {
    tpi_text text = tpi_text_in(tpi_who.command, sizeof tpi_who.command);
    for (int i = 0; i < argc && argv[i]; i++)
        tpi_printf(&text, "%s%s", i ? " " : "", argv[i]);
    if (!text.length)
        tpi_put(&text, program_invocation_name);
}

void tpi_identity_read(int argc, char **argv) {
    static const char *const job_ids[] = {"SLURM_JOB_ID", "SLURM_JOBID",  "PBS_JOBID", "LSB_JOBID",
                                          "FLUX_JOB_ID",  "COBALT_JOBID", "JOB_ID",    NULL};
    read_command(argc, argv);
    if (!getcwd(tpi_who.directory, sizeof tpi_who.directory))
        tpi_who.directory[0] = '\0';
    if (gethostname(tpi_who.host, sizeof tpi_who.host - 1) != 0)
        tpi_who.host[0] = '\0';
    tpi_format(tpi_who.job_id, sizeof tpi_who.job_id, "%s", first_variable(job_ids));
    tpi_who.launcher_rank = launcher_rank();
    tpi_who.start_time = time(NULL);
    tpi_who.cpus = tpi_process_cpus();
    tpi_who.memory_limit = tpi_process_memory_limit("");
    uint64_t salt = tpi_hash_word(tpi_hash_text(tpi_who.host, strlen(tpi_who.host)) ^
                                  (uint64_t)tpi_monotonic_nanoseconds());
    tpi_format(tpi_who.run_id, sizeof tpi_who.run_id, "%lld-%d-%08x", (long long)tpi_who.start_time,
               (int)getpid(), (unsigned)salt);
}
