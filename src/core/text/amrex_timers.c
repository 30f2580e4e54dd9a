/* AMReX's exclusive and inclusive tables, for the run and for each region. */
#include "base/escape.h"
#include "base/sort.h"
#include "core/text/amrex.h"

#include <string.h>

enum { INCLUSIVE, EXCLUSIVE, FIGURES_WIDTH = 43, LEAST_CALLS_WIDTH = 6 };

typedef struct row {
    const char *name;
    uint64_t calls; /* the mean over ranks */
    tpi_spread seconds[2];
} row;

typedef struct pair {
    row *rows, other;
    const row **order; /* the `count` rows that are not in `other` */
    size_t count;
    int name_width, calls_width;
    double per_cent; /* of one second */
    bool from_log;
} pair;

const char *tpi_amrex_name(tpi_page *page, const char *name) {
    tpi_put_printable(&page->sentence, name);
    const char *copy = tpi_pool_string(&page->scratch, tpi_text_string(&page->sentence));
    page->failed |= page->sentence.failed;
    tpi_text_cut(&page->sentence, 0);
    return copy ? copy : "";
}

static tpi_spread shown(const tpi_spread *s) {
    return (tpi_spread){tpi_figure(s->min), tpi_figure(s->avg), tpi_figure(s->max), s->max_rank,
                        true};
}

static void add_to_other(row *other, const row *part) {
    other->name = TPI_LOG_OTHER;
    other->calls += part->calls;
    for (int i = INCLUSIVE; i <= EXCLUSIVE; i++) {
        other->seconds[i].min += part->seconds[i].min;
        other->seconds[i].avg += part->seconds[i].avg;
        other->seconds[i].max += part->seconds[i].max;
    }
}

static void gather(tpi_page *page, pair *p, const tpi_flat *flat) {
    uint64_t most_calls = 0, ranks = TPI_MAX(page->whole->meta.ranks, (uint64_t)1);
    for (size_t i = 0; i < flat->count; i++) {
        const tpi_timer *timer = &flat->rows[i];
        row *r = &p->rows[i];
        *r = (row){tpi_amrex_name(page, timer->name),
                   timer->calls / ranks,
                   {shown(&timer->inclusive), shown(&timer->exclusive)}};
        p->name_width = TPI_MAX(p->name_width, (int)strlen(r->name));
        most_calls = TPI_MAX(most_calls, timer->max_calls);
        if (p->from_log && strcmp(r->name, TPI_LOG_OTHER) == 0)
            add_to_other(&p->other, r);
        else
            p->order[p->count++] = r;
    }
    for (; most_calls; most_calls /= 10)
        p->calls_width++;
    p->calls_width = TPI_MAX(p->calls_width, (int)LEAST_CALLS_WIDTH);
}

typedef struct sorting {
    int kind;
    bool keep_ties; /* a log's rounding makes ties of what was in order */
} sorting;

static int by_max(const void *left, const void *right, const void *context) {
    const row *a = *(const row *const *)left, *b = *(const row *const *)right;
    const sorting *s = context;
    if (a->seconds[s->kind].max != b->seconds[s->kind].max)
        return a->seconds[s->kind].max > b->seconds[s->kind].max ? -1 : 1;
    return s->keep_ties ? (a > b) - (a < b) : strcmp(a->name, b->name);
}

static void sort_rows(pair *p, int kind) {
    tpi_sort(p->order, p->count, sizeof *p->order, by_max, &(sorting){kind, p->from_log});
}

/* Rows fold, from the smallest up, while their sum stays below the threshold. */
static void fold(pair *p, double threshold) {
    row other = p->other;
    size_t kept = p->count;
    while (kept && (other.seconds[INCLUSIVE].max + p->order[kept - 1]->seconds[INCLUSIVE].max) *
                           p->per_cent <
                       threshold)
        add_to_other(&other, p->order[--kept]);
    if (p->count - kept >= 2) {
        p->other = other;
        p->count = kept;
    }
}

static void put_rule(tpi_text *out, const pair *p) {
    tpi_put_repeated(out, '-', (size_t)p->name_width + (size_t)p->calls_width + FIGURES_WIDTH);
    tpi_put(out, "\n");
}

static void put_row(tpi_text *out, const pair *p, const row *r, int kind) {
    const tpi_spread *s = &r->seconds[kind];
    tpi_printf(out, "%-*s%*llu%11.4g%11.4g%11.4g%7.2f%%\n", p->name_width, r->name,
               p->calls_width + 2, (unsigned long long)r->calls, s->min, s->avg, s->max,
               s->max * p->per_cent);
}

static void put_table(tpi_text *out, pair *p, int kind) {
    const char *word = kind == INCLUSIVE ? "Incl." : "Excl.";
    sort_rows(p, kind);
    tpi_put(out, "\n");
    put_rule(out, p);
    tpi_printf(out, "%-*s%*s  %s Min  %s Avg  %s Max   Max %%\n", p->name_width, "Name",
               p->calls_width + 2, "NCalls", word, word, word);
    put_rule(out, p);
    for (size_t i = 0; i < p->count; i++)
        put_row(out, p, p->order[i], kind);
    if (p->other.name)
        put_row(out, p, &p->other, kind);
    put_rule(out, p);
}

static void put_pair(tpi_page *page, const tpi_flat *flat) {
    double seconds = tpi_figure(page->whole->meta.seconds.max);
    pair p = {.rows = TPI_NEW(&page->scratch, row, flat->count),
              .order = TPI_NEW(&page->scratch, const row *, flat->count),
              .per_cent = (seconds > 0 ? 100 : 0) / TPI_MAX(seconds, 1e-30),
              .from_log = page->whole->meta.from_log};
    if (!flat->count || !p.rows || !p.order)
        return;
    gather(page, &p, flat);
    if (page->options.threshold > 0) {
        sort_rows(&p, INCLUSIVE);
        fold(&p, page->options.threshold);
    }
    put_table(page->out, &p, EXCLUSIVE);
    put_table(page->out, &p, INCLUSIVE);
    tpi_put(page->out, "\n");
}

static int by_name(const void *a, const void *b, const void *unused) {
    (void)unused;
    return strcmp(((const tpi_region *)a)->name, ((const tpi_region *)b)->name);
}

void tpi_amrex_timers(tpi_page *page) {
    const tpi_profile *profile = page->profile;
    size_t count = profile->region_count;
    put_pair(page, &profile->flat);
    tpi_region *regions = TPI_NEW(&page->scratch, tpi_region, count);
    if (!regions)
        return;
    for (size_t i = 0; i < count; i++)
        regions[i] =
            (tpi_region){tpi_amrex_name(page, profile->regions[i].name), profile->regions[i].flat};
    tpi_sort(regions, count, sizeof *regions, by_name, NULL);
    for (size_t i = 0; i < count; i++) {
        tpi_printf(page->out, "\n\nBEGIN REGION %s\n", regions[i].name);
        put_pair(page, &regions[i].flat);
        tpi_printf(page->out, "END REGION %s\n", regions[i].name);
    }
}
