/* Reading the heap's books. The add-on must have attached. */
#ifndef TPI_ARENA_HEAP_FIGURES_H
#define TPI_ARENA_HEAP_FIGURES_H

#include "core/timer/timer.h"

/* "heap", unless the program has an arena of that name. The pointer is always the same. */
const char *tpi_heap_name(void);
size_t tpi_heap_live_bytes(void);

/* As tpi_name_code, which is in a higher layer. */
typedef const char *(*tpi_code_namer)(tpi_capture *, const void *const *addresses, size_t count);

/* As tpi_arenas_capture and tpi_arenas_choose. */
bool tpi_heap_capture(tpi_capture *capture, tpi_code_namer name_code);
bool tpi_heap_choose(tpi_capture *capture);

/* Warns that malloc has failed, and names the timers that hold the most. */
void tpi_heap_tell_of_refusal(size_t bytes);

#endif
