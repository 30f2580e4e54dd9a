/* Public structs grow at their ends, so a program's may be shorter or longer than the library's. */
#ifndef TPI_BASE_SIZED_H
#define TPI_BASE_SIZED_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* A struct's size while `member` was its last. */
#define TPI_BYTES_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Copies the fields that both have, and zeroes those that only `to` has. */
static inline void tpi_sized_copy(void *to, size_t to_bytes, const void *from, size_t from_bytes) {
    memset(to, 0, to_bytes);
    memcpy(to, from, TPI_MIN(to_bytes, from_bytes));
}

/* Reads a program's struct, which starts with its size. False unless that is a size that some
 * header could give: `least` or more. */
static inline bool tpi_sized_read(void *own, size_t own_bytes, const void *given, size_t least) {
    size_t bytes = given ? *(const size_t *)given : 0;
    if (bytes < least || bytes % sizeof(size_t))
        return false;
    tpi_sized_copy(own, own_bytes, given, bytes);
    *(size_t *)own = own_bytes;
    return true;
}

#endif
