/* Where the process's code comes from. It asks the kernel and not the loader, and so takes no lock.
 * All of it is safe in a signal handler, and leaves errno alone. */
#ifndef TPI_BASE_MAPPINGS_H
#define TPI_BASE_MAPPINGS_H

#include "base/memory.h"

#include <stdint.h>

typedef struct tpi_mapping {
    uintptr_t start, end;
    uintptr_t file_start; /* where the file's first page is */
    const char *path;     /* "[vdso]", or "" for code that was made in memory */
} tpi_mapping;

typedef struct tpi_mappings {
    tpi_mapping *rows; /* by address */
    size_t count;
} tpi_mappings;

/* Those that can be executed. */
tpi_mappings tpi_mappings_read(tpi_pool *pool);
const tpi_mapping *tpi_mapping_at(const tpi_mappings *mappings, uintptr_t address);

/* Of the lower-case digits that the text starts with. */
uintptr_t tpi_hex_value(const char *at);

typedef struct tpi_image {
    uintptr_t bias;     /* an address, less this, is the one that the file's symbols have */
    char build_id[129]; /* in hexadecimal, or "" */
} tpi_image;

/* From memory, since the file may have been built again. */
tpi_image tpi_image_of(const tpi_mapping *mapping);

#endif
