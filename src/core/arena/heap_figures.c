#include "core/arena/heap_figures.h"

#include "base/error.h"
#include "core/arena/arena.h"
#include "core/arena/heap_books.h"
#include "core/arena/reckon.h"
#include "core/timer/shortlist.h"

#include <string.h>

#define NAME "heap"

/* The largest stacks get a row each, until the rest have one part in so many of the peak. */
enum { PARTS = 200, MOST_CALLERS = 1024, MOST_CALLERS_IF_SHORTENED = 20 };

/* The series holds on to the pointer, so the name grows in place. */
const char *tpi_heap_name(void) {
    static char name[] = NAME "\0(malloc)";
    for (const tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        if (!TPI_LOAD(name[strlen(NAME)]) && strcmp(arena->name, NAME) == 0)
            TPI_STORE(name[strlen(NAME)], ' ');
    return name;
}

size_t tpi_heap_live_bytes(void) {
    tpi_lock_take(&tpi_heap->ledger.lock);
    int64_t bytes = tpi_ledger_bytes(&tpi_heap->ledger, NULL).level;
    tpi_lock_drop(&tpi_heap->ledger.lock);
    return (size_t)bytes;
}

/* Naming code calls the loader, which no lock of ours may be held around. */
typedef struct caller_row {
    size_t site;
    const tpi_heap_holder *holder;
    double at_peak;
} caller_row;

typedef struct heap_reading {
    tpi_capture *capture;
    tpi_arena_figures out;
    const tpi_batch *peak_batch;
    int64_t since;
    int64_t least, room; /* of the stacks with `least` to twice that, `room` get a row */
    double sampled_at_peak;
    caller_row *callers; /* in the order of the sites */
    size_t caller_count;
} heap_reading;

static int64_t held_at_peak(const heap_reading *r, const tpi_heap_holder *holder) {
    int64_t bytes = TPI_LOAD(holder->account.is_in_run)
                        ? tpi_site_at_peak(&tpi_heap->ledger, r->peak_batch, &holder->account)
                        : 0;
    return TPI_MAX(bytes, 0);
}

/* Stacks whose bytes have the same power of two come together, as far as `room` allows. */
static void plan_callers(heap_reading *r, int64_t peak) {
    struct {
        int64_t bytes, count;
    } powers[64] = {0};
    for (const tpi_heap_place *place = TPI_ACQUIRE(tpi_heap->places); place; place = place->next)
        for (const tpi_heap_holder *h = TPI_ACQUIRE(place->holders); h; h = h->next) {
            int64_t bytes = held_at_peak(r, h);
            int power = 63 - __builtin_clzll((uint64_t)bytes | 1);
            powers[power].bytes += bytes;
            powers[power].count++;
        }
    int64_t rest = peak;
    int power = 62;
    r->room = r->capture->most ? MOST_CALLERS_IF_SHORTENED : MOST_CALLERS;
    for (; power && (rest -= powers[power].bytes) > peak / PARTS && powers[power].count < r->room;
         power--)
        r->room -= powers[power].count;
    r->least = (int64_t)1 << power;
}

static bool earns_row(heap_reading *r, int64_t at_peak) {
    return at_peak / 2 >= r->least || (at_peak >= r->least && r->room-- > 0);
}

static void keep_caller(heap_reading *r, const tpi_heap_holder *holder, int64_t at_peak) {
    TPI_APPEND(&r->capture->scratch, r->callers, r->caller_count,
               (caller_row){r->out.site_count, holder, (double)at_peak});
}

/* A site that held little at the peak still names its largest holder. */
static void read_place(heap_reading *r, const tpi_heap_place *place) {
    tpi_capture *capture = r->capture;
    bool is_kept = tpi_capture_slot(capture, place->path) != TPI_NONE;
    size_t callers_before = r->caller_count;
    tpi_site site = {0};
    const tpi_heap_holder *largest = NULL;
    int64_t all_at_peak = 0, largest_high = 0, largest_at_peak = 0;
    for (const tpi_heap_holder *h = TPI_ACQUIRE(place->holders); h; h = h->next) {
        tpi_balance balance = tpi_site_balance(&h->account);
        int64_t at_peak = held_at_peak(r, h);
        bool is_all_ceded = balance.allocs <= 0 && balance.bytes.level <= 0 && !at_peak;
        if (!TPI_LOAD(h->account.is_in_run) || is_all_ceded)
            continue;
        tpi_usage_add(&site.usage, &balance, r->since, capture->now, capture->rank);
        tpi_usage_add(&r->out.usage, &balance, r->since, capture->now, capture->rank);
        all_at_peak += at_peak;
        r->sampled_at_peak += h->origin.is_sampled ? (double)at_peak : 0;
        site.estimated |= h->origin.is_sampled;
        if (is_kept && h->origin.depth && earns_row(r, at_peak))
            keep_caller(r, h, at_peak);
        if (!largest || balance.bytes.high > largest_high) {
            largest = h;
            largest_high = balance.bytes.high;
            largest_at_peak = at_peak;
        }
    }
    r->out.estimated |= site.estimated;
    if (!largest || !is_kept)
        return;
    if (r->caller_count == callers_before && largest->origin.depth && !capture->most)
        keep_caller(r, largest, largest_at_peak);
    site.timer = capture->profile->meta.plain ? 0 : tpi_capture_row(capture, place->path);
    site.at_peak_bytes = tpi_spread_of((double)all_at_peak, capture->rank);
    tpi_usage_set_peak(&site.usage, tpi_name_bytes(&place->account), capture->rank);
    TPI_APPEND(&capture->profile->pool, r->out.sites, r->out.site_count, site);
}

static void read_books(heap_reading *r) {
    tpi_capture *capture = r->capture;
    tpi_ledger *ledger = &tpi_heap->ledger;
    bool locked = tpi_lock_take_unless_stuck(&ledger->lock, capture->urgent);
    tpi_gauge bytes = tpi_ledger_bytes(ledger, &r->peak_batch);
    plan_callers(r, bytes.high);
    for (const tpi_heap_place *place = TPI_ACQUIRE(tpi_heap->places); place; place = place->next)
        read_place(r, place);
    tpi_usage_set_peak(&r->out.usage, bytes, capture->rank);
    if (bytes.high > 0)
        tpi_date_peak(capture, tpi_ledger_peak_time(ledger, r->peak_batch), r->since, &r->out);
    if (locked)
        tpi_lock_drop(&ledger->lock);
}

/* One stack may have two holders: of its large blocks, and of its sampled ones. */
static void add_caller(tpi_capture *capture, tpi_functions *callers, tpi_function caller) {
    for (size_t i = 0; i < callers->count; i++)
        if (strcmp(callers->rows[i].name, caller.name) == 0) {
            callers->rows[i].at_peak_bytes += caller.at_peak_bytes;
            callers->rows[i].estimated |= caller.estimated;
            return;
        }
    TPI_APPEND(&capture->profile->pool, callers->rows, callers->count, caller);
}

static void name_callers(heap_reading *r, tpi_code_namer name_code) {
    const caller_row *row = r->callers, *end = row + r->caller_count;
    for (size_t i = 0; i < r->out.site_count; i++) {
        tpi_site *site = &r->out.sites[i];
        double rest = site->at_peak_bytes.max;
        for (; row < end && row->site == i; row++) {
            const tpi_heap_origin *origin = &row->holder->origin;
            add_caller(r->capture, &site->callers,
                       (tpi_function){name_code(r->capture, origin->stack, origin->depth), "", "",
                                      .at_peak_bytes = row->at_peak, .is_unnamed = true,
                                      .estimated = origin->is_sampled});
            rest -= row->at_peak;
        }
        if (rest > 0)
            add_caller(r->capture, &site->callers,
                       (tpi_function){TPI_OTHER_FUNCTIONS, "", "", .at_peak_bytes = rest,
                                      .estimated = site->estimated});
    }
}

bool tpi_heap_capture(tpi_capture *capture, tpi_code_namer name_code) {
    tpi_profile *profile = capture->profile;
    heap_reading r = {capture,
                      {.name = tpi_heap_name(),
                       .failed = TPI_LOAD(tpi_heap->failed),
                       .external = true,
                       .on_host = true},
                      .since = TPI_LOAD(tpi_heap->since)};
    read_books(&r);
    if (profile->pool.failed || capture->scratch.failed)
        return false;
    if (!r.out.usage.allocs && !r.out.site_count && !r.out.failed)
        return true;
    name_callers(&r, name_code);
    r.out.resident_bytes = r.out.usage.live_bytes;
    r.out.estimated_peak_bytes = tpi_spread_of(r.sampled_at_peak, capture->rank);
    TPI_APPEND(&profile->pool, profile->arenas, profile->arena_count, r.out);
    return !profile->pool.failed && !capture->scratch.failed;
}

static void offer_places(tpi_capture *capture, tpi_shortlist *list) {
    bool locked = tpi_lock_take_unless_stuck(&tpi_heap->ledger.lock, capture->urgent);
    for (const tpi_heap_place *place = TPI_ACQUIRE(tpi_heap->places); place; place = place->next)
        tpi_shortlist_offer(list, place->path, tpi_name_bytes(&place->account).high);
    if (locked)
        tpi_lock_drop(&tpi_heap->ledger.lock);
}

bool tpi_heap_choose(tpi_capture *capture) {
    return tpi_capture_choose(capture, offer_places);
}

void tpi_heap_tell_of_refusal(size_t bytes) {
    char message[TPI_MESSAGE_BYTES], rank[TPI_RANK_LABEL_BYTES];
    tpi_text text = tpi_text_in(message, sizeof message);
    tpi_holders holders = {0};
    bool has_timers = false;
    tpi_lock_take(&tpi_heap->ledger.lock);
    for (const tpi_heap_place *place = tpi_heap->places; place; place = place->next) {
        tpi_holders_offer(&holders, place->path, tpi_name_bytes(&place->account).level);
        has_timers |= tpi_site_name(place->path) != NULL;
    }
    tpi_lock_drop(&tpi_heap->ledger.lock);
    tpi_printf(&text, "%smalloc refused ", tpi_rank_label(rank));
    tpi_put_amount(&text, bytes);
    tpi_put(&text, "; the heap holds ");
    tpi_put_amount(&text, tpi_heap_live_bytes());
    if (has_timers)
        tpi_put_holders(&text, &holders);
    tpi_put_asker(&text, tpi_site_at_a_glance());
    tpi_warn("%s", message);
}
