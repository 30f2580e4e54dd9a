/* malloc and its relatives. Each calls the one that the program would have had without us. */
#ifndef TPI_HEAP_FAMILY_H
#define TPI_HEAP_FAMILY_H

#include <stdbool.h>

/* Whether the program's calls of malloc come to us. Ask only while nothing is counted. */
bool tpi_family_is_called(void);
/* An address in the library whose malloc we call. */
const void *tpi_family_allocator(void);

#endif
