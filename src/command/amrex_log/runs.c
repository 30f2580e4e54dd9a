#include "command/amrex_log/runs.h"

#include "base/text.h"
#include "command/amrex_log/syntax.h"

#include <string.h>

bool tpi_log_run_line(const char *line, tpi_log_run *said) {
    if (!strstr(line, "aliz"))
        return false;
    *said = (tpi_log_run){
        .announced = strstr(line, "Initializing AMReX ("),
        .ranks = tpi_log_count_between(line, "MPI initialized with ", " MPI process"),
        .threads = tpi_log_count_between(line, "OMP initialized with ", " OMP thread")};
    const char *version = strstr(line, "AMReX ("), *end = version ? strchr(version, ')') : NULL;
    said->initialized = end && strcmp(end, ") initialized") == 0;
    said->finalized = end && strcmp(end, ") finalized") == 0;
    if (said->initialized || said->finalized) {
        version += strlen("AMReX (");
        tpi_format(said->version, sizeof said->version, "%.*s", (int)(end - version), version);
    }
    return said->announced || said->ranks || said->threads || said->initialized || said->finalized;
}

void tpi_log_run_add(tpi_log_run *run, const tpi_log_run *said, size_t line) {
    bool starts = said->ranks || said->initialized;
    bool is_under_way = run->initialized || run->reports || (run->ranks && said->ranks);
    /* Another job's last line, or the same line twice, is no run. */
    if (run->finalized && said->finalized)
        return;
    starts |= said->threads && run->reports;
    if (!run->number || run->finalized || said->announced || (starts && is_under_way))
        *run = (tpi_log_run){.number = run->number + 1, .line = line};
    run->reports += said->reports;
    run->ranks = said->ranks ? said->ranks : run->ranks;
    run->threads = said->threads ? said->threads : run->threads;
    run->initialized |= said->initialized;
    run->finalized = said->finalized;
    if (*said->version)
        memcpy(run->version, said->version, sizeof run->version);
}

bool tpi_log_is_from_finalize(const char *line) {
    return strstr(line, "Unused ParmParse Variables") || strstr(line, "GPU global memory (MB)") ||
           (strstr(line, "Arena]") && strstr(line, " space "));
}
