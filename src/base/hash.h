/* Hashes for in-memory tables. They differ between byte orders: never save one. */
#ifndef TPI_BASE_HASH_H
#define TPI_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t tpi_hash_word(uint64_t word) {
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15U;
    return word ^ word >> 29;
}

static inline uint64_t tpi_load_bytes(const char *at, size_t count) {
    uint64_t word = 0;
    memcpy(&word, at, count);
    return word;
}

/* The last load overlaps the one before it, which saves a loop over the tail. */
static inline uint64_t tpi_hash_text(const char *text, size_t length) {
    uint64_t hash = length * 0xc2b2ae3d27d4eb4fU, last = 0;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            hash = tpi_hash_word(hash ^ tpi_load_bytes(text + i, 8));
        last = tpi_load_bytes(text + length - 8, 8);
    } else if (length >= 4) {
        last = tpi_load_bytes(text, 4) << 32 | tpi_load_bytes(text + length - 4, 4);
    } else {
        for (size_t i = 0; i < length; i++)
            last = last << 8 | (unsigned char)text[i];
    }
    return tpi_hash_word(tpi_hash_word(hash ^ last));
}

#endif
