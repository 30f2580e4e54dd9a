#include "core/arena/pages.h"

/* No page is smaller. An item on the shelf is the address, plus the length in these. */
enum { UNIT = 4096 };
_Static_assert(TPI_MOST_SHELVED / UNIT < UNIT, "the length must fit below the address");

static void give_item(tp_arena *arena, uintptr_t item) {
    if (item)
        tpi_space_give(&arena->space, (void *)(item - item % UNIT), item % UNIT * UNIT);
}

void tpi_clear_shelf(tp_arena *arena, tpi_local *local) {
    for (size_t place = 0; place < TPI_SHELF_PLACES; place++)
        give_item(arena, tpi_shelf_take_at(&local->page_shelf, place));
}

void tpi_clear_shelves(tp_arena *arena) {
    for (tpi_batch *batch = TPI_ACQUIRE(arena->ledger.batches); batch; batch = batch->next)
        tpi_clear_shelf(arena, (tpi_local *)batch);
}

void *tpi_take_warm_pages(tp_arena *arena, tpi_local *local, size_t bytes, size_t alignment) {
    uintptr_t item = local && alignment <= UNIT
                         ? tpi_shelf_take(&local->page_shelf, tpi_round_up(bytes, UNIT))
                         : 0;
    return item ? (void *)(item - item % UNIT)
                : tpi_space_take(&arena->space, bytes, alignment, TPI_WARM_ONLY);
}

/* While the rule has room, a block that may itself be shelved leaves the shelves alone. Or two
 * sizes, or two threads, would take the same pages from each other for ever. */
void *tpi_take_any_pages(tp_arena *arena, size_t bytes, size_t alignment, bool grows) {
    tpi_space *space = &arena->space;
    void *pages = NULL;
    if (!grows && bytes <= TPI_MOST_SHELVED &&
        TPI_LOAD(space->held) + bytes <= TPI_LOAD(space->allowed) &&
        (pages = tpi_space_take(space, bytes, alignment, TPI_ANYWHERE)))
        return pages;
    tpi_clear_shelves(arena);
    return tpi_space_take(space, bytes, alignment, grows ? TPI_WITH_ROOM : TPI_ANYWHERE);
}

/* An arena that holds too much needs to see its pages come back, so that it is trimmed. */
void tpi_give_pages(tp_arena *arena, tpi_local *local, void *pages, size_t bytes) {
    uintptr_t evicted = 0;
    bytes = tpi_round_up(bytes, UNIT);
    if (local && TPI_LOAD(arena->space.held) <= TPI_LOAD(arena->space.allowed) &&
        tpi_shelf_put(&local->page_shelf, bytes, (uintptr_t)pages + bytes / UNIT, &evicted))
        return;
    give_item(arena, evicted);
    tpi_space_give(&arena->space, pages, bytes);
}
