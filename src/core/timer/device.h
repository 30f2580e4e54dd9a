/* What is known of the device, for the check of settings that had no effect. */
#ifndef TPI_TIMER_DEVICE_H
#define TPI_TIMER_DEVICE_H

#include <stdbool.h>

/* Whether the program has ever given a function to synchronize its device, or has said that it has
 * no device. */
bool tpi_device_is_known(void);
void tpi_device_is_absent(void);

#endif
