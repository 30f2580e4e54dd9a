#include "command/load/node_file.h"

#include "base/error.h"
#include "base/sort.h"
#include "command/load/load.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct slot_list {
    tpi_pool pool;
    tpi_slot *slots;
    size_t count;
} slot_list;

static int by_rank_and_age(const void *left, const void *right, const void *unused) {
    const tpi_slot *a = left, *b = right;
    (void)unused;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->stamp < b->stamp) - (a->stamp > b->stamp);
}

static slot_list list_slots(int descriptor, int64_t only) {
    slot_list list = {0};
    tpi_slot slot;
    for (uint64_t offset = 0; tpi_slot_next(descriptor, &offset, &slot);)
        if (only == TPI_EVERY_RANK || slot.rank == (uint64_t)only)
            TPI_APPEND(&list.pool, list.slots, list.count, slot);
    tpi_sort(list.slots, list.count, sizeof *list.slots, by_rank_and_age, NULL);
    return list;
}

/* Its rank may have saved again since the listing. */
static bool read_afresh(int descriptor, tpi_slot slot, tpi_text *json) {
    uint64_t offset = slot.offset, rank = slot.rank;
    return tpi_slot_next(descriptor, &offset, &slot) && slot.rank == rank &&
           tpi_slot_read(descriptor, &slot, json) && json->length;
}

static tp_status load_text(const tpi_text *json, const char *name, uint64_t rank,
                           tpi_profile *out) {
    char part[TPI_MESSAGE_BYTES];
    FILE *stream = fmemopen(json->data, json->length, "r");
    if (!stream)
        return TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", name);
    tpi_format(part, sizeof part, "%s (rank %llu)", name, (unsigned long long)rank);
    tp_status status = tpi_profile_load(stream, part, out);
    fclose(stream);
    return status;
}

tp_status tpi_node_file_load(int descriptor, const char *name, int64_t only,
                             tpi_profile_visitor *visit, void *user) {
    slot_list list = list_slots(descriptor, only);
    tpi_text json = {0};
    tp_status status = TP_OK;
    for (size_t first = 0, end = 0; first < list.count && status == TP_OK; first = end) {
        uint64_t rank = list.slots[first].rank;
        size_t whole = first;
        while (end < list.count && list.slots[end].rank == rank)
            end++;
        while (whole < end && !read_afresh(descriptor, list.slots[whole], &json))
            whole++;
        if (whole > first && !json.failed)
            tpi_warn("%s: the latest profile of rank %llu is damaged; %s", name,
                     (unsigned long long)rank,
                     whole < end ? "an earlier one stands in" : "it is left out");
        tpi_profile profile;
        if (whole < end && (status = load_text(&json, name, rank, &profile)) == TP_OK)
            visit(user, &profile, &list.slots[whole]);
    }
    if (json.failed || list.pool.failed)
        status = TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", name);
    else if (!list.count)
        tpi_warn("%s: this node's file has no whole profile: it was cut short or edited, or its "
                 "line ends were changed",
                 name);
    tpi_text_release(&json);
    tpi_pool_release(&list.pool);
    return status;
}

tpi_node_census tpi_node_file_census(const char *path) {
    tpi_node_census census = {.latest_rank = -1};
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return census;
    slot_list list = list_slots(descriptor, TPI_EVERY_RANK);
    uint64_t latest = 0;
    for (size_t i = 0; i < list.count; i++) {
        census.ranks += !i || list.slots[i].rank != list.slots[i - 1].rank;
        if (list.slots[i].stamp > latest)
            census.latest_rank = (int)list.slots[i].rank;
        latest = TPI_MAX(latest, list.slots[i].stamp);
    }
    tpi_pool_release(&list.pool);
    close(descriptor);
    return census;
}
