#include "core/arena/tags.h"

#include "base/compiler.h"
#include "base/hash.h"

#include <stdlib.h>

typedef struct tag_account {
    struct tag_account *older;
    const long *live, *peak; /* its own, or AMReX's */
    long own_live, own_peak;
    char name[];
} tag_account;

/* The lists are only pushed onto, so they need no lock. */
static tag_account *buckets[64];

#define FOR_EACH_TAG                                                                               \
    for (size_t bucket = 0; bucket < TPI_COUNT(buckets); bucket++)                                 \
        for (tag_account *tag = TPI_ACQUIRE(buckets[bucket]); tag; tag = tag->older)

/* NULL if memory ran out. */
static tag_account *account_of(const char *name) {
    size_t length = strlen(name);
    tag_account **bucket = &buckets[tpi_hash_text(name, length) % TPI_COUNT(buckets)];
    for (;;) {
        tag_account *newest = TPI_ACQUIRE(*bucket), *tag = newest;
        while (tag && strcmp(tag->name, name) != 0)
            tag = tag->older;
        if (tag || !(tag = tpi_malloc(sizeof *tag + length + 1)))
            return tag;
        *tag = (tag_account){newest, &tag->own_live, &tag->own_peak, 0, 0};
        memcpy(tag->name, name, length + 1);
        if (__atomic_compare_exchange_n(bucket, &newest, tag, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            return tag;
        free(tag);
    }
}

void tpi_tag_count(const char *name, long bytes) {
    tag_account *tag = account_of(name);
    if (!tag)
        return;
    long live = __atomic_add_fetch(&tag->own_live, bytes, __ATOMIC_RELAXED);
    if (live > TPI_LOAD(tag->own_peak))
        TPI_STORE(tag->own_peak, live);
}

void tpi_tag_watch(const char *name, const long *live, const long *peak) {
    tag_account *tag = account_of(name);
    if (!tag)
        return;
    TPI_PUBLISH(tag->live, live);
    TPI_PUBLISH(tag->peak, peak);
}

static long figure_at(const long *const *place) {
    return TPI_LOAD(*TPI_ACQUIRE(*place));
}

void tpi_tags_unwatch(void) {
    FOR_EACH_TAG {
        TPI_STORE(tag->own_live, figure_at(&tag->live));
        TPI_STORE(tag->own_peak, figure_at(&tag->peak));
        TPI_PUBLISH(tag->live, &tag->own_live);
        TPI_PUBLISH(tag->peak, &tag->own_peak);
    }
}

void tpi_tags_restart(void) {
    FOR_EACH_TAG {
        TPI_STORE(tag->own_peak, TPI_LOAD(tag->own_live));
    }
}

bool tpi_tags_capture(tpi_capture *capture) {
    tpi_profile *profile = capture->profile;
    FOR_EACH_TAG {
        long live = figure_at(&tag->live), peak = figure_at(&tag->peak);
        if (peak > 0)
            TPI_APPEND(&profile->pool, profile->tags, profile->tag_count,
                       (tpi_tag){tag->name, tpi_spread_of((double)TPI_MAX(live, 0), capture->rank),
                                 tpi_spread_of((double)TPI_MAX(live, peak), capture->rank)});
    }
    return !profile->pool.failed;
}
