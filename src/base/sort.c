/* Heap sort. */
#include "base/sort.h"

#include "base/progress.h"

#include <stdint.h>
#include <string.h>

typedef struct heap {
    char *items;
    size_t item_bytes;
    tpi_compare compare;
    const void *context;
} heap;

static char *item(const heap *h, size_t i) {
    return h->items + i * h->item_bytes;
}

static void swap(const heap *h, size_t i, size_t j) {
    char *a = item(h, i), *b = item(h, j);
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= h->item_bytes; at += sizeof word) {
        memcpy(&word, a + at, sizeof word);
        memcpy(a + at, b + at, sizeof word);
        memcpy(b + at, &word, sizeof word);
    }
    for (; at < h->item_bytes; at++) {
        char byte = a[at];
        a[at] = b[at];
        b[at] = byte;
    }
}

static void sift_down(const heap *h, size_t parent, size_t count) {
    tpi_progress();
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        if (child + 1 < count && h->compare(item(h, child), item(h, child + 1), h->context) < 0)
            child++;
        if (h->compare(item(h, parent), item(h, child), h->context) >= 0)
            return;
        swap(h, parent, child);
    }
}

void tpi_sort(void *items, size_t count, size_t item_bytes, tpi_compare compare,
              const void *context) {
    const heap h = {items, item_bytes, compare, context};
    for (size_t i = count / 2; i > 0; i--)
        sift_down(&h, i - 1, count);
    for (; count > 1; count--) {
        swap(&h, 0, count - 1);
        sift_down(&h, 0, count - 1);
    }
}
