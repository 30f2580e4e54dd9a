/* Whose code an address is, as far as a signal handler can know. */
#ifndef TPI_SAMPLE_RANGES_H
#define TPI_SAMPLE_RANGES_H

#include "addons/sample/signal.h"

typedef enum tpi_code_kind {
    TPI_CODE_OTHER,
    TPI_CODE_MPI,
    TPI_CODE_OPENMP,
    TPI_CODE_CORE,
    TPI_CODE_LIBC,
    TPI_CODE_VDSO
} tpi_code_kind;

/* Asks the loader, so it is not for a signal handler. Any thread may call it. */
void tpi_ranges_refresh(void);
/* Once: from then on, fork waits for a refresh. */
void tpi_ranges_mind_forks(void);

/* The rest is safe in a signal handler. */

/* By the start of a file's name. */
tpi_code_kind tpi_kind_of_file(const char *name);
tpi_code_kind tpi_kind_at(uintptr_t code);
/* The same, but sched_yield, syscall and a reading of the clock are their caller's. */
tpi_code_kind tpi_kind_running(const tpi_registers *registers);
/* Whether it was not there at the first refresh, and so may be unloaded. */
bool tpi_code_came_late(uintptr_t code);

#endif
