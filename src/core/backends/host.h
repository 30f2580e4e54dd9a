/* Plays Kokkos's part for libraries that were written for the Kokkos Tools interface. */
#ifndef TPI_BACKENDS_HOST_H
#define TPI_BACKENDS_HOST_H

#include <stdbool.h>

/* Loads and starts one. A failure leaves the reason in tp_last_error. With `own_thread_only`, the
 * tool is told of no other thread's timers. */
bool tpi_host_add(const char *path, bool own_thread_only);

/* Closes the regions that are open, and finalizes every tool. A forked child only forgets them. */
void tpi_host_finish(void);

#endif
