/* From a diary's ticks to the snapshot's series. Safe in a signal handler if the capture is urgent.
 */
#ifndef TPI_SERIES_EXPORT_H
#define TPI_SERIES_EXPORT_H

#include "core/series/diary.h"
#include "core/timer/timer.h"

/* It changes `copy`. Signals must be hushed. False: out of memory. */
bool tpi_diary_export(tpi_diary *copy, tpi_capture *capture, bool has_peers);

#endif
