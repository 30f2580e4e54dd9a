#include "core/analysis/rank_list.h"

void tpi_rank_list_finish(tpi_rank_list *list) {
    uint64_t count = list->end - list->first;
    if (!count)
        return;
    if (list->ranges++ >= list->most_ranges) {
        list->unnamed += count;
        return;
    }
    tpi_printf(list->text, "%s%llu", list->ranges > 1 ? ", " : "", (unsigned long long)list->first);
    if (count > 1)
        tpi_printf(list->text, "%s%llu", count > 2 ? "-" : ", ", (unsigned long long)list->end - 1);
}

void tpi_rank_list_add(tpi_rank_list *list, uint64_t first, uint64_t end) {
    if (first >= end)
        return;
    if (first != list->end) {
        tpi_rank_list_finish(list);
        list->first = first;
    }
    list->end = end;
    list->count += end - first;
}
