#include "core/profile/merge_rows.h"

#include "base/compiler.h"

#include <string.h>

const char *tpi_merge_string(tpi_merger *merger, const char *string) {
    const char *copy = *string ? tpi_pool_string(merger->pool, string) : "";
    merger->failed |= !copy;
    return copy ? copy : "";
}

void *tpi_merge_array(tpi_merger *merger, const void *items, size_t used, size_t count,
                      size_t bytes) {
    void *copy = tpi_pool_array(merger->pool, count, bytes);
    merger->failed |= !copy;
    if (copy && used)
        memcpy(copy, items, used * bytes);
    return copy;
}

void tpi_merge_spread(tpi_spread *into, uint64_t weight, const tpi_spread *other,
                      uint64_t other_weight) {
    if (!other_weight)
        return;
    if (!weight) {
        *into = *other;
        return;
    }
    /* In this form, the mean of equal values is exact. */
    into->avg +=
        (other->avg - into->avg) * ((double)other_weight / ((double)weight + (double)other_weight));
    into->min = TPI_MIN(into->min, other->min);
    /* As unsigned, an unknown rank (-1) loses a tie. */
    if (other->max > into->max ||
        (other->max == into->max && (unsigned)other->max_rank < (unsigned)into->max_rank)) {
        into->max = other->max;
        into->max_rank = other->max_rank;
    }
}

/* Like tpi_index_add. `merger` is NULL for a row of the list that grows. */
static size_t place_row(tpi_index *index, const tpi_row_kind *kind, const void *row,
                        const tpi_merger *merger, size_t place) {
    if (!kind->by_timer)
        return tpi_index_add(index, 0, *(const char *const *)row, place);
    size_t timer = *(const size_t *)row;
    return tpi_index_add(index, merger ? tpi_merged_timer(merger, timer) : timer, "", place);
}

/* Fills in each merged row's partner in `others`. Gives how many rows there are, or TPI_NONE. */
static size_t pair_rows(const tpi_merger *merger, const tpi_row_kind *kind, const char *rows,
                        size_t count, const char *others, size_t other_count,
                        const void **partners) {
    tpi_index index = {0};
    size_t place = 0, total = count;
    for (size_t i = 0; i < count && other_count && place != TPI_NONE; i++)
        place = place_row(&index, kind, rows + i * kind->bytes, NULL, i);
    for (size_t i = 0; i < other_count && place != TPI_NONE; i++) {
        const char *other = others + i * kind->bytes;
        if ((place = place_row(&index, kind, other, merger, total)) != TPI_NONE)
            partners[place == total || partners[place] ? total++ : place] = other;
    }
    tpi_index_release(&index);
    return place == TPI_NONE ? TPI_NONE : total;
}

void *tpi_merge_rows(tpi_merger *merger, const tpi_row_kind *kind, void *rows, size_t *count,
                     const void *others, size_t other_count) {
    size_t known = *count, total = TPI_NONE;
    const void **partners = TPI_NEW(&merger->scratch, const void *, known + other_count);
    if (partners)
        total = pair_rows(merger, kind, rows, known, others, other_count, partners);
    char *merged = rows;
    if (total == TPI_NONE ||
        (total > known && !(merged = tpi_merge_array(merger, rows, known, total, kind->bytes)))) {
        merger->failed = true;
        return rows;
    }
    for (size_t i = 0; i < total; i++) {
        void *row = merged + i * kind->bytes;
        const void *other = partners[i] ? partners[i] : kind->absent;
        if (!other)
            continue;
        if (i >= known && kind->by_timer)
            *(size_t *)row = tpi_merged_timer(merger, *(const size_t *)other);
        else if (i >= known)
            *(const char **)row = tpi_merge_string(merger, *(const char *const *)other);
        kind->combine(merger, row, other, i >= known);
    }
    *count = total;
    return merged;
}
