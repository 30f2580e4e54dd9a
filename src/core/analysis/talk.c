#include "core/analysis/talk.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* To the nearest halving, so that those near the largest look alike. */
static int shade_of(double value, double most) {
    int shade = value > 0 ? TPI_SHADES : 0;
    for (; shade > 1 && M_SQRT2 * value <= most; shade--)
        value *= 2;
    return shade;
}

static void complete(const tpi_talk *talk, tpi_pair *pair) {
    pair->mean_bytes = tpi_quotient(pair->bytes, pair->messages);
    pair->share = tpi_share(pair->bytes, talk->bytes);
    pair->messages_shade = shade_of(pair->messages, talk->most_messages);
    pair->bytes_shade = shade_of(pair->bytes, talk->most_bytes);
}

static bool is_busier(const tpi_pair *a, const tpi_pair *b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->messages > b->messages;
}

static void rank_pair(tpi_talk *talk, tpi_pair pair) {
    size_t at = talk->busiest_count;
    for (; at && is_busier(&pair, &talk->busiest[at - 1]); at--)
        if (at < TPI_BUSIEST_PAIRS)
            talk->busiest[at] = talk->busiest[at - 1];
    if (at < TPI_BUSIEST_PAIRS)
        talk->busiest[at] = pair;
    talk->busiest_count += talk->busiest_count < TPI_BUSIEST_PAIRS;
}

static void fill_matrix(tpi_talk *talk, const tpi_traffic *traffic, tpi_pool *pool) {
    while ((talk->ranks - 1) / talk->cell_ranks >= TPI_MATRIX_SIDE)
        talk->cell_ranks *= 2;
    uint64_t width = talk->cell_ranks;
    size_t side = (size_t)((talk->ranks - 1) / width + 1);
    if (!(talk->cells = TPI_NEW(pool, tpi_pair, side * side)))
        return;
    for (size_t i = 0; i < traffic->link_count; i++) {
        const tpi_link *link = &traffic->links[i];
        tpi_pair *cell = &talk->cells[link->from / width * side + link->to / width];
        *cell = (tpi_pair){link->from / width * width, link->to / width * width,
                           .messages = cell->messages + (double)link->messages,
                           .bytes = cell->bytes + (double)link->bytes};
        talk->most_messages = TPI_MAX(talk->most_messages, cell->messages);
        talk->most_bytes = TPI_MAX(talk->most_bytes, cell->bytes);
    }
    for (size_t i = 0; i < side * side; i++) {
        complete(talk, &talk->cells[i]);
        if (talk->cells[i].messages > 0)
            talk->cells[talk->cell_count++] = talk->cells[i];
    }
}

static void analyse_links(tpi_talk *talk, const tpi_traffic *traffic, tpi_pool *pool) {
    for (size_t i = 0; i < traffic->link_count; i++) {
        const tpi_link *link = &traffic->links[i];
        talk->ranks = TPI_MAX(talk->ranks, TPI_MAX(link->from, link->to) + 1);
        talk->messages += (double)link->messages;
        talk->bytes += (double)link->bytes;
        rank_pair(talk, (tpi_pair){link->from, link->to, .messages = (double)link->messages,
                                   .bytes = (double)link->bytes});
    }
    if (traffic->link_count)
        fill_matrix(talk, traffic, pool);
    for (size_t i = 0; i < talk->busiest_count; i++)
        complete(talk, &talk->busiest[i]);
}

static int by_bytes(const void *left, const void *right, const void *unused) {
    const tpi_histogram *a = left, *b = right;
    (void)unused;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->operation, b->operation);
}

static void add_bin(tpi_talk *talk, tpi_histogram *histogram, const tpi_size_bin *bin) {
    int place = 63 - __builtin_clzll(2 * bin->least_bytes + 1);
    talk->first_class = TPI_MIN(talk->first_class, place);
    talk->end_class = TPI_MAX(talk->end_class, place + 1);
    histogram->classes[place].count += (double)bin->count;
    histogram->classes[place].bytes += (double)bin->bytes;
    histogram->count += (double)bin->count;
    histogram->bytes += (double)bin->bytes;
}

static void analyse_sizes(tpi_talk *talk, const tpi_traffic *traffic, tpi_pool *pool) {
    tpi_index names = {0};
    for (size_t i = 0; i < traffic->size_count && !pool->failed; i++) {
        const tpi_size_bin *bin = &traffic->sizes[i];
        size_t at = tpi_index_add(&names, 0, bin->operation, talk->histogram_count);
        pool->failed |= at == TPI_NONE;
        if (at == talk->histogram_count)
            TPI_APPEND(pool, talk->histograms, talk->histogram_count,
                       (tpi_histogram){.operation = bin->operation});
        if (at < talk->histogram_count)
            add_bin(talk, &talk->histograms[at], bin);
    }
    tpi_index_release(&names);
    for (size_t i = 0; i < talk->histogram_count; i++) {
        tpi_histogram *whole = &talk->histograms[i];
        whole->mean_bytes = tpi_quotient(whole->bytes, whole->count);
        for (int place = talk->first_class; place < talk->end_class; place++) {
            tpi_size_class *part = &whole->classes[place];
            part->count_share = tpi_share(part->count, whole->count);
            part->bytes_share = tpi_share(part->bytes, whole->bytes);
        }
    }
    tpi_sort(talk->histograms, talk->histogram_count, sizeof *talk->histograms, by_bytes, NULL);
}

tpi_talk tpi_analyse_talk(const tpi_profile *profile, tpi_pool *pool) {
    uint64_t block = TPI_MAX(profile->traffic.block_ranks, 1U);
    tpi_talk talk = {.ranks = TPI_MAX(profile->meta.job_ranks, profile->meta.ranks),
                     .cell_ranks = block,
                     .pair_ranks = block,
                     .first_class = TPI_SIZE_CLASSES};
    analyse_links(&talk, &profile->traffic, pool);
    analyse_sizes(&talk, &profile->traffic, pool);
    return talk;
}
