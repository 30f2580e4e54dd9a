#include "core/series/gauges.h"

#include "base/compiler.h"
#include "base/usage.h"
#include "core/arena/arenas.h"
#include "core/arena/heap.h"
#include "core/arena/heap_figures.h"

static tpi_gauges *being_read;

void tpi_gauges_start(tpi_gauges *gauges, long thread, bool has_memory) {
    int64_t schedstat = tpi_usage_queued_nanoseconds(thread);
    *gauges =
        (tpi_gauges){thread, has_memory, schedstat, schedstat < 0 ? -1 : 0, .resident_bytes = -1};
}

void tpi_gauges_read_queue(tpi_gauges *gauges, bool counts) {
    int64_t reading = gauges->queued < 0 ? -1 : tpi_usage_queued_nanoseconds(gauges->thread);
    reading = TPI_MAX(reading, gauges->schedstat);
    gauges->queued += gauges->newly = counts ? reading - gauges->schedstat : 0;
    gauges->schedstat = reading;
}

static void note_arena(const char *name, size_t live_bytes) {
    tpi_arena_gauge *level = being_read->arenas, *least = level;
    const tpi_arena_gauge *end = level + being_read->arena_count;
    int64_t bytes = (int64_t)live_bytes;
    being_read->all_arenas++;
    for (; level < end && level->name != name; level++)
        least = level->peak < least->peak ? level : least;
    if (level == end && being_read->arena_count < TPI_ARENA_TRACKS)
        being_read->arenas[being_read->arena_count++] = (tpi_arena_gauge){.name = name};
    else if (level == end && bytes / 2 > least->peak)
        *(level = least) = (tpi_arena_gauge){.name = name, .is_newcomer = true};
    else if (level == end)
        return;
    level->bytes = bytes;
    level->peak = TPI_MAX(level->peak, bytes);
}

void tpi_gauges_read_resident(tpi_gauges *gauges) {
    int64_t resident = gauges->has_memory ? tpi_usage_resident_bytes() : -1;
    gauges->resident_bytes = resident < 0 ? gauges->resident_bytes : resident;
}

void tpi_gauges_read_arenas(tpi_gauges *gauges) {
    if (!gauges->has_memory)
        return;
    gauges->all_arenas = 0;
    for (size_t i = 0; i < gauges->arena_count; i++)
        gauges->arenas[i].bytes = 0; /* it may have been destroyed */
    being_read = gauges;
    tpi_arenas_each(note_arena);
    if (tpi_heap_is_on())
        note_arena(tpi_heap_name(), tpi_heap_live_bytes());
}
