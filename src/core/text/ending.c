/* What ended the run, and where each thread was. */
#include "base/escape.h"
#include "base/sort.h"
#include "core/profile/walk.h"
#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

enum { NAME_COLUMNS = 80, PLACES_SHOWN = 256 };

/* The threads that are in one timer. */
typedef struct gathering {
    const tpi_open_timer *threads;
    size_t count;
} gathering;

static int by_thread(const tpi_open_timer *a, const tpi_open_timer *b) {
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

/* Separate runs that were merged share thread numbers, so names break a tie. */
static int by_first_thread(const void *left, const void *right, const void *context) {
    const tpi_open_timer *a = ((const gathering *)left)->threads,
                         *b = ((const gathering *)right)->threads;
    const tpi_timer *timers = context;
    int order = by_thread(a, b);
    size_t i = a->timer, j = b->timer;
    for (; !order && i != TPI_NONE && j != TPI_NONE; i = timers[i].parent, j = timers[j].parent)
        order = strcmp(timers[i].name, timers[j].name);
    return order ? order : (i != TPI_NONE) - (j != TPI_NONE);
}

/* "thread 0", or "ranks 0-3, 7". */
static void put_numbers(tpi_text *line, const tpi_open_timer *open, size_t count, bool ranks) {
    tpi_printf(line, "%s%s ", ranks ? "rank" : "thread", tpi_plural(count));
    for (size_t i = 0, end = 0; i < count; i = end) {
        long long first = ranks ? open[i].rank : open[i].thread, last = first;
        for (end = i + 1; end < count && (ranks ? open[end].rank : open[end].thread) == last + 1;)
            end++, last++;
        tpi_printf(line, "%s%lld", i ? ", " : "", first);
        if (last > first)
            tpi_printf(line, "-%lld", last);
    }
}

static void put_threads(tpi_text *line, const gathering *p, bool with_ranks) {
    uint64_t others = 0;
    bool main_threads = true;
    for (size_t i = 0; i < p->count; i++) {
        others += p->threads[i].others;
        main_threads &= p->threads[i].thread == 0;
    }
    if (!with_ranks || main_threads)
        put_numbers(line, p->threads, p->count, with_ranks);
    for (size_t i = 0, end = 0; with_ranks && !main_threads && i < p->count; i = end) {
        while (end < p->count && p->threads[end].rank == p->threads[i].rank)
            end++;
        tpi_printf(line, "%srank %d ", i ? "; " : "", p->threads[i].rank);
        put_numbers(line, p->threads + i, end - i, false);
    }
    if (others)
        tpi_printf(line, " and %llu more", (unsigned long long)others);
}

static void put_path(tpi_text *line, const tpi_profile *profile, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t depth = tpi_profile_path(profile, timer, names);
    tpi_put(line, depth ? "" : "(no timer)");
    for (size_t i = 0, end = 0; i < depth; i = end) {
        while (end < depth && strcmp(names[end], names[i]) == 0)
            end++;
        tpi_put(line, i ? " > " : "");
        if (end == depth && *names[i]) /* whole, since its middle may be what tells it apart */
            tpi_put_printable(line, names[i]);
        else
            tpi_put_name(line, names[i], NAME_COLUMNS);
        if (end - i > 1)
            tpi_printf(line, " (%zu deep)", end - i);
    }
}

void tpi_write_open_timers(tpi_page *page) {
    const tpi_profile *profile = page->analysis->whole;
    size_t count = profile->open_count, place_count = 0;
    tpi_open_timer *open = TPI_NEW(&page->analysis->pool, tpi_open_timer, count);
    gathering *places = TPI_NEW(&page->analysis->pool, gathering, count);
    if (!count || !open || !places)
        return;
    memcpy(open, profile->open, count * sizeof *open);
    tpi_sort(open, count, sizeof *open, tpi_open_timer_order, NULL);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || open[i].timer != open[i - 1].timer)
            places[place_count++].threads = &open[i];
        places[place_count - 1].count++;
    }
    tpi_sort(places, place_count, sizeof *places, by_first_thread, profile->timers);
    tpi_page_print(page, "Open timers:");
    for (size_t i = 0; i < TPI_MIN(place_count, (size_t)PLACES_SHOWN); i++) {
        tpi_put(&page->sentence, "  ");
        put_threads(&page->sentence, &places[i], profile->meta.ranks > 1);
        tpi_put(&page->sentence, ": ");
        put_path(&page->sentence, profile, places[i].threads->timer);
        tpi_page_say(page, 6);
    }
    if (place_count > PLACES_SHOWN)
        tpi_page_print(page, "  and threads in %zu more timers", place_count - PLACES_SHOWN);
}

static void put_ending(tpi_text *line, const tpi_meta *meta) {
    static const struct {
        const char *ended_by, *words;
    } endings[] = {
        {"", "Incomplete: the run had not ended"},
        {"finalize", "Incomplete: a part of the run is missing"},
        {"exit", "The run ended by exit, without tp_finalize"},
        {"flush", "Figures so far: this report was made at a flush, before the run ended"},
        {"checkpoint", "Incomplete: the figures are those of the last checkpoint"},
    };
    if (meta->from_log && strcmp(meta->ended_by, "flush") == 0) {
        tpi_put(line,
                "Figures so far: the log lacks the run's end, so this report may be from a flush");
        return;
    }
    for (size_t i = 0; i < TPI_COUNT(endings); i++) {
        if (strcmp(meta->ended_by, endings[i].ended_by) == 0) {
            tpi_put(line, endings[i].words);
            return;
        }
    }
    tpi_put(line, meta->from_log ? "Incomplete: the report was ended by "
                                 : "Incomplete: the run was ended by ");
    tpi_put_name(line, meta->ended_by, NAME_COLUMNS);
}

static void put_ended_ranks(tpi_text *line, const tpi_meta *meta) {
    if (!meta->ended_ranks || meta->ended_ranks >= meta->ranks)
        return;
    if (meta->ended_ranks > 1 || meta->ended_rank < 0)
        tpi_printf(line, " on %llu of %llu ranks", (unsigned long long)meta->ended_ranks,
                   (unsigned long long)meta->ranks);
    if (meta->ended_rank >= 0)
        tpi_printf(line, meta->ended_ranks > 1 ? ", such as rank %d" : " on rank %d",
                   meta->ended_rank);
}

void tpi_write_ending(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    bool remarkable = (!meta->complete && !meta->partial) ||
                      (strcmp(meta->ended_by, "exit") == 0 && !meta->plain);
    if (remarkable || page->analysis->whole->open_count)
        tpi_put(page->out, "\n");
    if (remarkable) {
        put_ending(&page->sentence, meta);
        put_ended_ranks(&page->sentence, meta);
        tpi_put(page->out, page->analysis->options.colour ? "\033[1;33m" : "");
        tpi_page_print(page, ".");
        tpi_put(page->out, page->analysis->options.colour ? "\033[0m" : "");
    }
    tpi_write_open_timers(page);
    if (!meta->complete)
        tpi_write_recent_operations(page, true);
}
