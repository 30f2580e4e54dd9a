#include "core/run/labels.h"

#include "base/error.h"
#include "tinyprof/run.h"

#include <string.h>

typedef struct label {
    struct label *older;
    const char *value;
    char key[];
} label;

/* The list is only pushed onto, so it needs no lock. */
static label *newest;

tp_status tp_set_label(const char *key, const char *value) {
    if (!key || !*key || !value)
        return TPI_FAIL(TP_BAD_CALL, "tp_set_label needs a key and a value");
    const label *known = TPI_ACQUIRE(newest);
    while (known && strcmp(known->key, key) != 0)
        known = known->older;
    if (known && strcmp(known->value, value) == 0)
        return TP_OK;
    size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
    label *fresh = tpi_malloc(sizeof *fresh + key_bytes + value_bytes);
    if (!fresh)
        return TPI_FAIL(TP_NO_MEMORY, "out of memory for the label \"%s\"", key);
    memcpy(fresh->key, key, key_bytes);
    fresh->value = memcpy(fresh->key + key_bytes, value, value_bytes);
    fresh->older = TPI_LOAD(newest);
    while (!__atomic_compare_exchange_n(&newest, &fresh->older, fresh, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return TP_OK;
}

bool tpi_labels_capture(tpi_capture *capture) {
    tpi_profile *profile = capture->profile;
    tpi_index seen = {0};
    for (const label *l = TPI_ACQUIRE(newest); l; l = l->older) {
        size_t row = tpi_index_add(&seen, 0, l->key, profile->label_count);
        if (row == TPI_NONE)
            profile->pool.failed = true;
        if (row != profile->label_count)
            continue;
        tpi_label *labels = tpi_pool_grow(&profile->pool, profile->labels, row, sizeof *labels);
        if (!labels)
            break;
        labels[profile->label_count++] = (tpi_label){l->key, l->value};
        profile->labels = labels;
    }
    tpi_index_release(&seen);
    return !profile->pool.failed;
}
