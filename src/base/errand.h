/* Has another program answer a question, unseen by the host: that gets no SIGCHLD, finds no child
 * to wait for, and runs no fork handler. Safe in a signal handler; leaves errno alone. */
#ifndef TPI_BASE_ERRAND_H
#define TPI_BASE_ERRAND_H

#include "base/text.h"

typedef struct tpi_errand {
    const char *const *words; /* the first is the program's path; NULL ends them */
    const tpi_text *question; /* its standard input */
    double patience;          /* seconds, after which it is killed */
} tpi_errand;

/* Appends to `answer` what it wrote, even if it failed then. Gives whether it exited with 0.
 * Of the environment it gets only LD_LIBRARY_PATH. The caller's signals wait meanwhile. */
bool tpi_errand_run(const tpi_errand *errand, tpi_text *answer);

#endif
