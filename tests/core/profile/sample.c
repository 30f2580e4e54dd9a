#include "core/profile/sample.h"

#include "core/profile/bounds.h"
#include "core/profile/flatten.h"
#include "core/profile/save.h"
#include "core/text/report.h"
#include "support/test.h"

#define APPEND(profile, items, count)                                                              \
    ((items) = tpi_pool_grow(&(profile)->pool, items, count, sizeof *(items)), &(items)[(count)++])

static const char *const names[] = {"a", "b", "REG::r", "c \"q\"\n", "世界", "REG::s"};

size_t add_timer(tpi_profile *profile, size_t parent, const char *name, uint64_t calls,
                 double inclusive, double exclusive) {
    int rank = TPI_MAX(profile->meta.rank, 0);
    *APPEND(profile, profile->timers, profile->timer_count) =
        (tpi_timer){name,
                    parent,
                    calls,
                    calls > 0,
                    calls > 0,
                    .inclusive = tpi_spread_of(inclusive, rank),
                    .exclusive = tpi_spread_of(exclusive, rank)};
    return profile->timer_count - 1;
}

void flatten_all(tpi_profile *profile) {
    ck_assert(tpi_profile_flatten(profile, profile->timers, TPI_MAX(profile->meta.rank, 0)));
}

typedef struct dice {
    uint64_t state, scale;
    int rank;
} dice;

static bool coin(dice *d) {
    return random_below(&d->state, 3) != 0;
}

static tpi_spread figure(dice *d) {
    return tpi_spread_of((double)(1 + random_below(&d->state, d->scale)) / 7, d->rank);
}

static tpi_usage usage(dice *d) {
    tpi_usage made = {.allocs = 5, .frees = 3, .live_bytes = figure(d)};
    made.peak_bytes = figure(d);
    made.avg_bytes = figure(d);
    return made;
}

static void add_timers(tpi_profile *p, dice *d) {
    for (size_t next = 0; next <= TPI_MIN(p->timer_count, (size_t)6); next++) {
        for (size_t i = 0; i < TPI_COUNT(names); i++) {
            double seconds = figure(d).max;
            if (coin(d))
                add_timer(p, next ? next - 1 : TPI_NONE, names[i], 1 + i, seconds, seconds / 3);
        }
    }
    for (size_t i = 0; i < p->timer_count; i++)
        p->timers[i].error_seconds = coin(d) ? 0 : figure(d).max;
    tpi_profile_bound_exclusive(p);
    tpi_profile_add_cost(p, figure(d).max);
    flatten_all(p);
    for (int thread = 0; thread < 3 && p->timer_count; thread++)
        *APPEND(p, p->open, p->open_count) =
            (tpi_open_timer){d->rank, thread, random_below(&d->state, p->timer_count), 0};
}

static void add_arena(tpi_profile *p, dice *d, const char *name) {
    tpi_arena_figures arena = {.name = name, .usage = usage(d), .failed = 1, .limit = 1000};
    arena.resident_bytes = figure(d);
    arena.peak_time = 0.5 + d->rank;
    arena.peak_step = (uint64_t)d->rank;
    for (size_t i = 0; i <= p->timer_count; i++) {
        tpi_site site = {i ? i - 1 : TPI_NONE, usage(d),
                         .at_peak_bytes = tpi_spread_of(8, d->rank)};
        if (coin(d))
            *APPEND(p, arena.sites, arena.site_count) = site;
    }
    for (size_t i = 0; i < TPI_COUNT(names); i++)
        if (coin(d))
            *APPEND(p, arena.flat, arena.flat_count) = (tpi_named_usage){names[i], usage(d)};
    *APPEND(p, p->arenas, p->arena_count) = arena;
}

static void add_communicator(tpi_profile *p, dice *d, const char *id) {
    tpi_communicator c = {id,
                          "",
                          id,
                          "MPI_Comm_dup",
                          .size = 8,
                          .ranks = 1,
                          .freed = coin(d),
                          .job_rank = d->rank,
                          .rank = d->rank};
    c.made_bytes = c.freed_bytes = tpi_spread_of(-4096, d->rank);
    for (size_t i = 0; i < 3; i++)
        if (coin(d))
            *APPEND(p, c.operations, c.operation_count) =
                (tpi_operation){names[i], 2, 16, figure(d), .ranks = 1};
    *APPEND(p, c.recent, c.recent_count) =
        (tpi_recent_operation){"MPI_Recv", 0.5, 0.25, 8, d->rank, .in_progress = !coin(d)};
    *APPEND(p, p->communicators, p->communicator_count) = c;
}

void random_rank(tpi_profile *p, int rank, uint64_t seed, uint64_t scale) {
    static const char *const endings[] = {"finalize", "checkpoint", "SIGTERM", "SIGSEGV", "SIGBUS"};
    dice d = {seed * 1000 + (uint64_t)rank, scale, rank};
    tpi_profile_init(p);
    p->meta.rank = rank;
    p->meta.job_ranks = 8;
    p->meta.threads = 3;
    p->meta.times_mpi = true;
    p->meta.seconds = figure(&d);
    p->meta.untimed_seconds = figure(&d);
    p->meta.resident_bytes = p->meta.peak_resident_bytes = p->meta.outside_arenas_bytes =
        figure(&d);
    p->meta.ended_by = endings[random_below(&d.state, TPI_COUNT(endings))];
    p->meta.complete = p->meta.ended_by == endings[0];
    *APPEND(p, p->hosts, p->host_count) =
        (tpi_host){names[rank % 3], 1, 100, 200, .limit_bytes = 4096};
    *APPEND(p, p->labels, p->label_count) = (tpi_label){names[rank % 2], "label"};
    *APPEND(p, p->params, p->param_count) =
        (tpi_param){names[rank % 2], (const char **)names, 2, "inputs:1", coin(&d)};
    add_timers(p, &d);
    for (size_t i = 0; i < 3; i++) {
        if (coin(&d))
            add_arena(p, &d, names[i]);
        if (coin(&d))
            add_communicator(p, &d, names[i]);
    }
    for (size_t i = 0; i < 3; i++) {
        tpi_tag tag = {names[i], figure(&d), tpi_spread_of((double)scale, rank)};
        if (coin(&d))
            *APPEND(p, p->tags, p->tag_count) = tag;
    }
    tpi_profile_find_work(p);
}

static tpi_text *next_text(tpi_text texts[2], int *turn) {
    tpi_text *text = &texts[ *turn ^= 1];
    tpi_text_release(text);
    return text;
}

const char *saved_text(const tpi_profile *profile) {
    static tpi_text texts[2];
    static int turn;
    tpi_text *text = next_text(texts, &turn);
    ck_assert(tpi_profile_save(profile, text));
    return text->data;
}

const char *report_text(const tpi_profile *profile) {
    static tpi_text texts[2];
    static int turn;
    tpi_text *text = next_text(texts, &turn);
    ck_assert(tpi_report_text(profile, &(tpi_report_options){.tree = true, .amrex = true}, text));
    ck_assert(tpi_report_status(profile, text));
    return text->data;
}
