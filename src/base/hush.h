/* Keeping the program's signal handlers out of a few lines that they must not find half done. */
#ifndef TPI_BASE_HUSH_H
#define TPI_BASE_HUSH_H

#include <signal.h>
#include <stdbool.h>

typedef struct tpi_hush {
    bool is_outermost;
    sigset_t before;
} tpi_hush;

/* Signals wait between these two, but for faults: a blocked one would kill at once. They nest, and
 * only the outermost pair costs its two system calls. Safe in a signal handler. */
void tpi_hush_begin(tpi_hush *hush);
void tpi_hush_end(const tpi_hush *hush);

/* Whether some signal is blocked as its own handler would block it. */
bool tpi_may_be_in_handler(void);

#endif
