/* Joining the core, or stepping aside. */
#ifndef TPI_HEAP_LIFE_H
#define TPI_HEAP_LIFE_H

#include "tinyprof/status.h"

/* Does nothing: see heap-anchor.c. */
TP_API void tp_private_heap(void);

#endif
