#include "base/cpus.h"

#include "base/usage.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

bool tpi_cpus_of_thread(long id, tpi_cpus *cpus) {
    int saved = errno;
    *cpus = (tpi_cpus){{0}};
    bool is_known = syscall(SYS_sched_getaffinity, id, sizeof cpus->words, cpus->words) > 0;
    errno = saved;
    return is_known;
}

static bool has(const tpi_cpus *cpus, int cpu) {
    return cpu < TPI_MOST_CPUS && cpus->words[cpu / 64] >> cpu % 64 & 1;
}

uint64_t tpi_cpus_count(const tpi_cpus *cpus) {
    uint64_t count = 0;
    for (size_t i = 0; i < TPI_COUNT(cpus->words); i++)
        count += (uint64_t)__builtin_popcountll(cpus->words[i]);
    return count;
}

bool tpi_cpus_lie_within(const tpi_cpus *cpus, const tpi_cpus *outer) {
    for (size_t i = 0; i < TPI_COUNT(cpus->words); i++)
        if (cpus->words[i] & ~outer->words[i])
            return false;
    return true;
}

void tpi_cpus_put(tpi_text *text, const tpi_cpus *cpus) {
    const char *comma = "";
    for (int cpu = 0; cpu < TPI_MOST_CPUS; cpu++) {
        if (!has(cpus, cpu))
            continue;
        int first = cpu;
        while (has(cpus, cpu + 1))
            cpu++;
        tpi_printf(text, "%s%d", comma, first);
        if (cpu > first)
            tpi_printf(text, "-%d", cpu);
        comma = ",";
    }
}

/* Ranges must rise, which bounds the work. */
void tpi_cpus_parse(const char *text, tpi_cpus *cpus) {
    *cpus = (tpi_cpus){{0}};
    for (int64_t cpu = 0, first = 0; (first = tpi_next_number(&text)) >= 0;) {
        int64_t last = *text == '-' ? tpi_next_number(&text) : first;
        for (cpu = TPI_MAX(cpu, first); cpu <= last && cpu < TPI_MOST_CPUS; cpu++)
            cpus->words[cpu / 64] |= 1ULL << cpu % 64;
    }
}
