/* Small blocks: the header before each, their size classes, and a thread's cache of freed ones. */
#ifndef TPI_ARENA_HEADER_H
#define TPI_ARENA_HEADER_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tpi_header {
    union {
        uint64_t facts; /* while live: see tpi_facts */
        void *next;     /* while cached */
    };
    uint64_t check;
} tpi_header;

enum { TPI_CLASSES = 48, TPI_MAX_SMALL = (256 << 10) - sizeof(tpi_header) };
/* jemalloc's largest small class. Larger blocks take whole pages. */
enum { TPI_MAX_SLAB_BLOCK = 14 << 10 };

/* Every class is a multiple of 32 bytes, and blocks without a header are aligned to 64. So the
 * address alone says whether a block has a header, and that header is on the block's own page. */
TPI_INLINE bool tpi_may_have_header(const void *block) {
    return (uintptr_t)block % 32 == sizeof(tpi_header);
}

/* Filled before the first arena is made. */
extern TPI_HIDDEN uint8_t tpi_class_table[(TPI_MAX_SMALL + sizeof(tpi_header)) / 32];
void tpi_class_table_fill(void);

TPI_INLINE size_t tpi_class_of(size_t bytes) {
    return tpi_class_table[(bytes + sizeof(tpi_header) - 1) / 32];
}

/* jemalloc's own classes: steps of 32 up to 256, then four to each doubling. */
static inline size_t tpi_class_bytes(size_t size_class) {
    return size_class < 8 ? 32 * (size_class + 1) : (size_class % 4 + 5) << (size_class / 4 + 4);
}

/* `secret` differs between arenas, and changes at each reset. */
TPI_INLINE uint64_t tpi_seal(const tpi_header *header, uint64_t secret) {
    return (uintptr_t)(header + 1) ^ secret;
}

TPI_INLINE uint64_t tpi_facts(uint32_t site, size_t bytes, size_t size_class) {
    return (uint64_t)bytes << 40 | (uint64_t)size_class << 32 | site;
}

TPI_INLINE uint32_t tpi_header_site(const tpi_header *header) {
    return (uint32_t)header->facts;
}

TPI_INLINE size_t tpi_header_class(const tpi_header *header) {
    return (uint8_t)(header->facts >> 32);
}

TPI_INLINE size_t tpi_header_bytes(const tpi_header *header) {
    return header->facts >> 40;
}

TPI_INLINE void *tpi_header_open(tpi_header *header, uint64_t secret, uint64_t facts) {
    header->facts = facts;
    header->check = facts ^ tpi_seal(header, secret);
    return header + 1;
}

TPI_INLINE void tpi_header_close(tpi_header *header) {
    header->check = (uintptr_t)(header + 1);
}

TPI_INLINE bool tpi_header_is_live(const tpi_header *header, uint64_t secret) {
    return (header->check ^ header->facts) == tpi_seal(header, secret);
}

static inline bool tpi_header_is_closed(const tpi_header *header) {
    return header->check == (uintptr_t)(header + 1);
}

/* A call into jemalloc with an arena and a cache of its own costs more than all of the accounting,
 * so a few freed blocks of each class wait in a bin. */
typedef struct tpi_bins {
    /* An array for each, since one instruction can then index it by the class. */
    void *first[TPI_CLASSES]; /* blocks, not their headers */
    uint32_t room[TPI_CLASSES];
} tpi_bins;

TPI_INLINE tpi_header *tpi_bin_pop(tpi_bins *bins, size_t size_class) {
    tpi_header *header = (tpi_header *)bins->first[size_class] - 1;
    bins->first[size_class] = header->next;
    bins->room[size_class]++;
    return header;
}

TPI_INLINE void tpi_bin_push(tpi_bins *bins, size_t size_class, tpi_header *header) {
    bins->room[size_class]--;
    header->next = bins->first[size_class];
    bins->first[size_class] = header + 1;
}

#endif
