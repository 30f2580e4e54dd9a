/* An arena's address space, from which its large blocks and jemalloc's slabs take their pages.
 * A page is used, warm (free, and kept resident) or cold (free, and costing only its address).
 * The arena holds the used and the warm. Safe from any thread. */
#ifndef TPI_ARENA_SPACE_H
#define TPI_ARENA_SPACE_H

#include "base/lock.h"
#include "core/arena/ranges.h"

typedef struct tpi_space {
    tpi_lock lock;
    tpi_ranges mapped, free, warm; /* each lies within the one before */
    tpi_pool pool;
    /* These are atomic. */
    size_t held;
    size_t allowed; /* as of the latest trim */
    bool unsettled; /* pages have moved since then, and `held` is more than that */
} tpi_space;

/* The space is mapped in aligned regions. This table knows most of those that are mapped now, so
 * that a free can tell at a glance whether a header may be read. */
enum { TPI_REGION = 2 << 20 };
extern TPI_HIDDEN uintptr_t tpi_regions[UINT16_MAX + 1];

/* True only if `address` is in some arena's space, and is 16 past a multiple of 32. */
TPI_INLINE bool tpi_known_to_follow_header(const void *address) {
    uintptr_t at = (uintptr_t)address;
    return TPI_LOAD(tpi_regions[(uint16_t)(at / TPI_REGION)]) == (at | (TPI_REGION - 32));
}

/* The same, but certain for this space. */
bool tpi_space_may_follow_header(tpi_space *space, const void *address);

size_t tpi_page_bytes(void);

typedef enum tpi_page_choice {
    TPI_WARM_ONLY,
    TPI_ANYWHERE,
    TPI_WITH_ROOM /* for a block that grows, and so that its neighbour below still can */
} tpi_page_choice;

/* Sizes are rounded up to pages. NULL: there is no such place. */
void *tpi_space_take(tpi_space *space, size_t bytes, size_t alignment, tpi_page_choice place);
void tpi_space_give(tpi_space *space, void *pages, size_t bytes);
/* Whether the pages could be made `new_bytes` long where they are. */
bool tpi_space_resize(tpi_space *space, void *pages, size_t bytes, size_t new_bytes);
/* Makes used pages read as zeros, if it can without touching them. */
void tpi_space_zero(void *pages, size_t bytes);
/* The same for pages that are about to be used: those that are resident stay so. */
void tpi_space_clear(void *pages, size_t bytes);

/* Returns warm pages to the system until it holds at most `allowed`, or has `least_warm` left. */
void tpi_space_trim(tpi_space *space, size_t allowed, size_t least_warm);
size_t tpi_space_used(tpi_space *space);
/* These free every page. The first leaves the used ones warm. */
void tpi_space_reset(tpi_space *space);
void tpi_space_unmap(tpi_space *space);

#endif
