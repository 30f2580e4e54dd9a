/* Sets of CPUs, and their text as the kernel writes it: "0-3,8". Safe in a signal handler. */
#ifndef TPI_BASE_CPUS_H
#define TPI_BASE_CPUS_H

#include "base/text.h"

#include <stdint.h>

enum { TPI_MOST_CPUS = 4096 };

typedef struct tpi_cpus {
    uint64_t words[TPI_MOST_CPUS / 64];
} tpi_cpus;

/* Those that a thread may run on. False if that is not known. It leaves errno alone. */
bool tpi_cpus_of_thread(long id, tpi_cpus *cpus);
uint64_t tpi_cpus_count(const tpi_cpus *cpus);
bool tpi_cpus_lie_within(const tpi_cpus *cpus, const tpi_cpus *outer);

void tpi_cpus_put(tpi_text *text, const tpi_cpus *cpus);
/* It takes any text, and leaves out what is no CPU. */
void tpi_cpus_parse(const char *text, tpi_cpus *cpus);

#endif
