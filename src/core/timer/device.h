/* The program's device: whether it has one, and the function that waits for it. */
#ifndef TPI_TIMER_DEVICE_H
#define TPI_TIMER_DEVICE_H

#include <stdbool.h>

/* Calls that function, unless there is none or this thread is already in it. */
void tpi_device_synchronize(void);
bool tpi_device_can_synchronize(void);

/* For a library that launches the program's kernels. Its function serves where the program gives
 * none. It `has_device` unless those run on the host, and `waits_itself` if it does so for each. */
void tpi_device_lend(void (*synchronize)(void *unused), bool has_device, bool waits_itself);
/* The program is known to have none, as a CPU build of AMReX is. */
void tpi_device_is_absent(void);

/* What has been true at any time in this run. */
typedef struct tpi_device_facts {
    bool has_function, has_device, waits_itself, is_absent;
} tpi_device_facts;

void tpi_device_start_run(void);
tpi_device_facts tpi_device_so_far(void);

#endif
