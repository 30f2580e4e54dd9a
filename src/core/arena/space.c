/* Where in an arena's address space a block goes, and how pages come from and go to the system. */
#include "core/arena/space.h"

#include "core/arena/header.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_STEP = 64 << 20, SPARE_ADDRESSES = 64 << 20, LEAST_RELEASE = 1 << 20 };

uintptr_t tpi_regions[];

size_t tpi_page_bytes(void) {
    return (size_t)getpagesize();
}

static size_t length(tpi_range range) {
    return range.end - range.start;
}

static tpi_range pages_at(const void *start, size_t bytes) {
    return (tpi_range){(uintptr_t)start, tpi_round_up((uintptr_t)start + bytes, tpi_page_bytes())};
}

static bool prepare(tpi_space *space) {
    return tpi_ranges_prepare(&space->mapped, &space->pool) &&
           tpi_ranges_prepare(&space->free, &space->pool) &&
           tpi_ranges_prepare(&space->warm, &space->pool);
}

static void note_regions(tpi_range range, bool is_mapped) {
    for (uintptr_t at = range.start; at < range.end; at += TPI_REGION) {
        uintptr_t *entry = &tpi_regions[(uint16_t)(at / TPI_REGION)];
        uintptr_t mark = at + TPI_REGION - sizeof(tpi_header);
        if (is_mapped || TPI_LOAD(*entry) == mark)
            TPI_STORE(*entry, is_mapped ? mark : 0);
    }
}

bool tpi_space_may_follow_header(tpi_space *space, const void *address) {
    if (tpi_known_to_follow_header(address) || !tpi_may_have_header(address))
        return tpi_may_have_header(address);
    uintptr_t start = (uintptr_t)address / TPI_REGION * TPI_REGION;
    tpi_range region = {start, start + 1};
    tpi_lock_take(&space->lock);
    bool is_mapped = tpi_ranges_cover(&space->mapped, region);
    if (is_mapped)
        note_regions(region, true);
    tpi_lock_drop(&space->lock);
    return is_mapped;
}

/* Without MAP_NORESERVE, so that the system refuses what it would refuse to malloc. */
static bool map(tpi_space *space, size_t bytes) {
    bytes = tpi_round_up(bytes, TPI_REGION);
    size_t padded = bytes + TPI_REGION - tpi_page_bytes();
    char *pages = prepare(space) ? mmap(NULL, padded, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                 : MAP_FAILED;
    if (pages == MAP_FAILED)
        return false;
    size_t before = -(uintptr_t)pages % TPI_REGION;
    if (before)
        munmap(pages, before);
    if (padded > before + bytes)
        munmap(pages + before + bytes, padded - before - bytes);
    tpi_range range = pages_at(pages + before, bytes);
    tpi_ranges_add(&space->mapped, range);
    tpi_ranges_add(&space->free, range);
    note_regions(range, true);
    return true;
}

static void unmap(tpi_range range) {
    note_regions(range, false);
    munmap((void *)range.start, length(range));
}

static void unmap_cold_regions(tpi_space *space) {
    for (tpi_range free = {0, 0}; (free = tpi_ranges_fit(&space->free, TPI_REGION, free.end)).end;)
        for (tpi_range cold; (cold = tpi_ranges_gap(&space->warm, free)).end;) {
            free.start = cold.end;
            cold = (tpi_range){tpi_round_up(cold.start, TPI_REGION),
                               cold.end / TPI_REGION * TPI_REGION};
            if (cold.start < cold.end && prepare(space)) {
                tpi_ranges_remove(&space->free, cold);
                tpi_ranges_remove(&space->mapped, cold);
                unmap(cold);
            }
        }
}

/* Cold pages let blocks grow in place, but count under `ulimit -v`. */
static void bound_addresses(tpi_space *space) {
    if (space->mapped.bytes > 2 * space->held + SPARE_ADDRESSES)
        unmap_cold_regions(space);
}

static void cool(tpi_space *space, size_t bytes) {
    while (bytes && space->warm.bytes && prepare(space)) {
        tpi_range range = tpi_ranges_highest(&space->warm);
        range.start = range.end - TPI_MIN(length(range), tpi_round_up(bytes, tpi_page_bytes()));
        madvise((void *)range.start, length(range), MADV_DONTNEED);
        TPI_BUMP(space->held, -tpi_ranges_remove(&space->warm, range));
        bytes -= TPI_MIN(bytes, length(range));
    }
}

/* A quarter more than is needed, so that the block's larger successors can use its pages. */
static bool extend(tpi_space *space, size_t bytes) {
    bound_addresses(space);
    size_t step = TPI_MIN(space->mapped.bytes / 8, (size_t)LARGEST_STEP);
    if (map(space, TPI_MAX(bytes + bytes / 4, step)) || map(space, bytes))
        return true;
    cool(space, space->warm.bytes);
    unmap_cold_regions(space);
    return map(space, bytes);
}

/* The start of `bytes` free bytes, or 0. Best is all warm, and next as much warm as can be found at
 * once: that is where an array lay before it grew. `room` is left on either side of a cold place.
 */
static uintptr_t find_place(const tpi_space *space, size_t bytes, size_t room) {
    tpi_range warm = tpi_ranges_fit(&space->warm, bytes, 0);
    if (warm.end && !room)
        return warm.start;
    warm = tpi_ranges_largest(&space->warm);
    tpi_range free = tpi_ranges_from(&space->free, warm.start);
    if (warm.end && length(free) >= bytes + room)
        return TPI_MIN(warm.start, free.end - bytes - room);
    free = tpi_ranges_fit(&space->free, bytes + 2 * room, 0);
    return free.end ? free.start + room : 0;
}

static void note_move(tpi_space *space) {
    if (space->held > TPI_LOAD(space->allowed))
        TPI_STORE(space->unsettled, true);
}

static bool use(tpi_space *space, tpi_range range) {
    if (!prepare(space))
        return false;
    tpi_ranges_remove(&space->free, range);
    TPI_BUMP(space->held, length(range) - tpi_ranges_remove(&space->warm, range));
    note_move(space);
    return true;
}

/* With no memory for a record, the pages stay in use until the next reset. */
static void leave_warm(tpi_space *space, tpi_range range) {
    if (!prepare(space))
        return;
    tpi_ranges_add(&space->free, range);
    tpi_ranges_add(&space->warm, range);
    note_move(space);
}

/* Room is done without if the system has none. */
static uintptr_t make_place(tpi_space *space, size_t bytes, size_t room) {
    int saved = errno;
    uintptr_t start = find_place(space, bytes, room);
    if (!start && extend(space, bytes + 2 * room))
        start = find_place(space, bytes, room);
    if (!start && room && !(start = find_place(space, bytes, 0)) && extend(space, bytes))
        start = find_place(space, bytes, 0);
    errno = start ? saved : errno;
    return start;
}

void *tpi_space_take(tpi_space *space, size_t bytes, size_t alignment, tpi_page_choice place) {
    size_t page = tpi_page_bytes();
    alignment = TPI_MAX(alignment, page);
    size_t padded = tpi_round_up(bytes, page) + alignment - page;
    size_t room = place == TPI_WITH_ROOM ? tpi_round_up(bytes / 4, page) : 0;
    tpi_lock_take(&space->lock);
    uintptr_t start = place == TPI_WARM_ONLY ? tpi_ranges_fit(&space->warm, padded, 0).start
                                             : make_place(space, padded, room);
    void *pages = (void *)tpi_round_up(start, alignment);
    if (pages && !use(space, pages_at(pages, bytes)))
        pages = NULL;
    tpi_lock_drop(&space->lock);
    return pages;
}

void tpi_space_give(tpi_space *space, void *pages, size_t bytes) {
    tpi_lock_take(&space->lock);
    leave_warm(space, pages_at(pages, bytes));
    tpi_lock_drop(&space->lock);
}

bool tpi_space_resize(tpi_space *space, void *pages, size_t bytes, size_t new_bytes) {
    tpi_range more = {pages_at(pages, bytes).end, pages_at(pages, new_bytes).end};
    tpi_lock_take(&space->lock);
    if (more.end < more.start)
        leave_warm(space, (tpi_range){more.end, more.start});
    bool done =
        more.end <= more.start || (tpi_ranges_cover(&space->free, more) && use(space, more));
    tpi_lock_drop(&space->lock);
    return done;
}

void tpi_space_zero(void *pages, size_t bytes) {
    /* It fails on locked pages. */
    if (madvise(pages, length(pages_at(pages, bytes)), MADV_DONTNEED) != 0)
        memset(pages, 0, bytes);
}

enum { PIECE_PAGES = 256 };

/* Pages that are not resident may be in swap, so they need zeroing too. */
static void clear_piece(char *piece, size_t bytes) {
    size_t page = tpi_page_bytes();
    unsigned char states[PIECE_PAGES];
    if (mincore(piece, bytes, states) != 0)
        memset(states, 0, sizeof states);
    for (size_t from = 0, to = 0; from < bytes; from = to) {
        bool is_warm = states[from / page] & 1;
        while (to < bytes && (states[to / page] & 1) == is_warm)
            to = TPI_MIN(to + page, bytes);
        if (is_warm)
            memset(piece + from, 0, to - from);
        else
            tpi_space_zero(piece + from, to - from);
    }
}

/* A fault costs ten times as much as clearing its page. But a huge block may be meant to stay
 * sparse, so beyond the size at which glibc maps a new one, none is touched. */
void tpi_space_clear(void *pages, size_t bytes) {
    enum { LARGEST_CLEARED = 32 << 20 };
    size_t most = PIECE_PAGES * tpi_page_bytes();
    if (bytes > LARGEST_CLEARED)
        tpi_space_zero(pages, bytes);
    else
        for (size_t done = 0; done < bytes; done += most)
            clear_piece((char *)pages + done, TPI_MIN(bytes - done, most));
}

void tpi_space_trim(tpi_space *space, size_t allowed, size_t least_warm) {
    tpi_lock_take(&space->lock);
    TPI_STORE(space->allowed, allowed);
    TPI_STORE(space->unsettled, false);
    if (space->held > allowed && space->warm.bytes > least_warm) {
        int saved = errno;
        cool(space, TPI_MAX(TPI_MIN(space->held - allowed, space->warm.bytes - least_warm),
                            (size_t)LEAST_RELEASE));
        bound_addresses(space);
        errno = saved;
    }
    tpi_lock_drop(&space->lock);
}

size_t tpi_space_used(tpi_space *space) {
    tpi_lock_take(&space->lock);
    size_t used = space->held - space->warm.bytes;
    tpi_lock_drop(&space->lock);
    return used;
}

void tpi_space_reset(tpi_space *space) {
    tpi_lock_take(&space->lock);
    for (tpi_range range = {0, 0}; (range = tpi_ranges_from(&space->mapped, range.end)).end;)
        for (tpi_range used; (used = tpi_ranges_gap(&space->free, range)).end;
             range.start = used.end)
            leave_warm(space, used);
    tpi_lock_drop(&space->lock);
}

void tpi_space_unmap(tpi_space *space) {
    tpi_lock_take(&space->lock);
    for (tpi_range range = {0, 0}; (range = tpi_ranges_from(&space->mapped, range.end)).end;)
        unmap(range);
    tpi_pool_release(&space->pool);
    space->mapped = space->free = space->warm = (tpi_ranges){0};
    TPI_STORE(space->held, 0);
    TPI_STORE(space->allowed, 0);
    tpi_lock_drop(&space->lock);
}
