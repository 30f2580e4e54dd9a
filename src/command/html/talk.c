#include "command/html/talk.h"

#include "base/escape.h"
#include "command/html/sheet.h"
#include "core/analysis/talk.h"

static void put_pairs(tpi_text *out, const char *key, const tpi_pair *pairs, size_t count) {
    tpi_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        const tpi_pair *pair = &pairs[i];
        tpi_printf(out, "%s{\"from\":%llu,\"to\":%llu,\"shades\":{\"bytes\":%d,\"messages\":%d}",
                   i ? "," : "", (unsigned long long)pair->from, (unsigned long long)pair->to,
                   pair->bytes_shade, pair->messages_shade);
        tpi_put_figure(out, "messages", pair->messages);
        tpi_put_figure(out, "bytes", pair->bytes);
        tpi_put_figure(out, "mean", pair->mean_bytes);
        tpi_put_figure(out, "share", pair->share);
        tpi_put(out, "}");
    }
    tpi_put(out, "]");
}

static void put_histogram(tpi_text *out, const tpi_talk *talk, const tpi_histogram *histogram) {
    tpi_put(out, "{\"operation\":");
    tpi_put_json(out, histogram->operation);
    tpi_put_figure(out, "count", histogram->count);
    tpi_put_figure(out, "bytes", histogram->bytes);
    tpi_put_figure(out, "mean", histogram->mean_bytes);
    tpi_put(out, ",\"classes\":[");
    for (int place = talk->first_class; place < talk->end_class; place++) {
        const tpi_size_class *one = &histogram->classes[place];
        tpi_printf(out, "%s{\"least\":%llu,\"under\":%llu", place > talk->first_class ? "," : "",
                   (1ULL << place) / 2, 1ULL << place);
        tpi_put_figure(out, "count", one->count);
        tpi_put_figure(out, "bytes", one->bytes);
        tpi_put_figure(out, "count_share", one->count_share);
        tpi_put_figure(out, "bytes_share", one->bytes_share);
        tpi_put(out, "}");
    }
    tpi_put(out, "]}");
}

void tpi_put_talk(tpi_text *out, const tpi_profile *profile) {
    tpi_pool pool = {0};
    tpi_talk talk = tpi_analyse_talk(profile, &pool);
    tpi_printf(out, ",\"talk\":{\"most\":{\"bytes\":%.17g,\"messages\":%.17g}", talk.most_bytes,
               talk.most_messages);
    tpi_put_figure(out, "ranks", (double)talk.ranks);
    tpi_put_figure(out, "cell_ranks", (double)talk.cell_ranks);
    tpi_put_figure(out, "pair_ranks", (double)talk.pair_ranks);
    tpi_put_figure(out, "messages", talk.messages);
    tpi_put_figure(out, "bytes", talk.bytes);
    put_pairs(out, "cells", talk.cells, talk.cell_count);
    put_pairs(out, "busiest", talk.busiest, talk.busiest_count);
    tpi_put(out, ",\"histograms\":[");
    for (size_t i = 0; i < talk.histogram_count; i++) {
        tpi_put(out, i ? "," : "");
        put_histogram(out, &talk, &talk.histograms[i]);
    }
    tpi_put(out, "]}");
    out->failed |= pool.failed;
    tpi_pool_release(&pool);
}
