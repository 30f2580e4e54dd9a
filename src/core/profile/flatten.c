#include "core/profile/flatten.h"

#include "core/profile/bounds.h"
#include "core/profile/walk.h"

#include <string.h>

/* What is known of one visit. The first visit of each name also holds the name's own state. */
typedef struct note {
    size_t name;       /* the first visit with this name */
    size_t enclosing;  /* the nearest ancestor with this name, or TPI_NONE */
    size_t next_outer; /* the next visit of this name that has no such ancestor, or TPI_NONE */
    size_t latest, latest_outer;
    size_t table, row; /* where the name's row is */
} note;

typedef struct flattener {
    tpi_profile *profile;
    const tpi_timer *times;
    const tpi_visit *visits;
    note *notes;
    size_t table; /* counts from 1 */
    int rank;
} flattener;

static bool entered(const flattener *f, size_t visit) {
    return f->times[f->visits[visit].timer].calls != 0;
}

static const char *name_at(const flattener *f, size_t visit) {
    return f->profile->timers[f->visits[visit].timer].name;
}

static void link_to_namesakes(const flattener *f, size_t at, size_t first) {
    note *name = &f->notes[first];
    size_t enclosing = at == first ? TPI_NONE : name->latest;
    while (enclosing != TPI_NONE && f->visits[enclosing].end <= at)
        enclosing = f->notes[enclosing].enclosing;
    f->notes[at] = (note){.name = first, .enclosing = enclosing, .next_outer = TPI_NONE};
    name->latest = at;
    if (enclosing != TPI_NONE)
        return;
    if (at != first)
        f->notes[name->latest_outer].next_outer = at;
    name->latest_outer = at;
}

static bool take_notes(const flattener *f) {
    tpi_index names = {0};
    size_t first = 0;
    for (size_t at = 0; at < f->profile->timer_count && first != TPI_NONE; at++)
        if (entered(f, at) && (first = tpi_index_add(&names, 0, name_at(f, at), at)) != TPI_NONE)
            link_to_namesakes(f, at, first);
    tpi_index_release(&names);
    return first != TPI_NONE;
}

bool tpi_is_mpi_name(const char *name) {
    return strncmp(name, "MPI_", 4) == 0 && name[4] >= 'A' && name[4] <= 'Z' &&
           !name[5 + strspn(name + 5, "abcdefghijklmnopqrstuvwxyz_")];
}

/* One that encloses its namesake is the program's own. */
static bool is_mpi_call(const flattener *f, size_t visit) {
    const char *name = name_at(f, visit);
    if (!tpi_is_mpi_name(name))
        return false;
    for (size_t at = visit + 1; at < f->visits[visit].end; at = f->visits[at].end)
        if (strcmp(name_at(f, at), name) == 0)
            return false;
    return true;
}

/* Each rank must add these up itself: the most of a sum is not the sum of the most. */
static void add_mpi_calls(const flattener *f, tpi_timer *row, size_t visit) {
    const tpi_timer *time = &f->times[f->visits[visit].timer];
    bool is_mpi = is_mpi_call(f, visit);
    double seconds = is_mpi ? 0 : time->exclusive.max;
    for (size_t at = visit + 1; !is_mpi && at < f->visits[visit].end; at = f->visits[at].end)
        if (entered(f, at) && is_mpi_call(f, at))
            seconds += f->times[f->visits[at].timer].exclusive.max;
    row->is_mpi = is_mpi && (row->is_mpi || !row->exclusive_with_mpi.measured);
    row->exclusive_with_mpi = tpi_spread_of(row->exclusive_with_mpi.max + seconds, f->rank);
}

/* Where a timer calls itself, the inner time is added to the row's exclusive time and taken from
 * it, and so is its error. */
static void add_bounds(const flattener *f, tpi_timer *row, size_t visit, bool outermost) {
    size_t timer = f->visits[visit].timer, enclosing = f->notes[visit].enclosing;
    double own = f->times[timer].error_seconds, *exclusive = &row->exclusive_error_seconds;
    if (outermost)
        row->error_seconds = tpi_bounds_join(row->error_seconds, own);
    if (outermost || f->visits[enclosing].timer != f->profile->timers[timer].parent)
        *exclusive = tpi_bounds_join(*exclusive, own);
    for (size_t at = visit + 1; at < f->visits[visit].end; at = f->visits[at].end)
        if (entered(f, at) && f->notes[at].name != f->notes[visit].name)
            *exclusive = tpi_bounds_join(*exclusive, f->times[f->visits[at].timer].error_seconds);
}

/* Numbers the rows that visits [begin, end) need, and fills them if they are already there. */
static void add_visits(const flattener *f, tpi_flat *flat, size_t begin, size_t end) {
    for (size_t at = begin; at < end; at++) {
        if (!entered(f, at))
            continue;
        note *name = &f->notes[f->notes[at].name];
        if (name->table != f->table) {
            name->table = f->table;
            name->row = flat->count++;
        }
        if (!flat->rows)
            continue;
        const tpi_timer *time = &f->times[f->visits[at].timer];
        size_t enclosing = f->notes[at].enclosing;
        bool outermost = enclosing == TPI_NONE || enclosing < begin;
        tpi_timer *row = &flat->rows[name->row];
        row->name = name_at(f, at);
        row->max_calls = row->calls += time->calls;
        row->measured_calls += time->measured_calls;
        add_bounds(f, row, at, outermost);
        if (f->profile->meta.times_mpi)
            add_mpi_calls(f, row, at);
        for (int m = 0; m < TPI_METRIC_COUNT; m++) {
            const tpi_spread *part = &time->metrics[m];
            if (part->measured && (outermost || !tpi_metrics[m].nests))
                row->metrics[m] =
                    tpi_spread_of(TPI_METRIC_JOIN(m, row->metrics[m].max, part->max), f->rank);
        }
    }
}

/* `region` is its first visit, or TPI_NONE for the whole run. */
static void add_region(const flattener *f, tpi_flat *flat, size_t region) {
    if (region == TPI_NONE)
        add_visits(f, flat, 0, f->profile->timer_count);
    for (size_t at = region; at != TPI_NONE; at = f->notes[at].next_outer)
        add_visits(f, flat, at, f->visits[at].end);
}

static bool make_table(flattener *f, tpi_flat *out, size_t region) {
    tpi_flat flat = {0};
    f->table++;
    add_region(f, &flat, region);
    if (!(flat.rows = TPI_NEW(&f->profile->pool, tpi_timer, flat.count)))
        return false;
    add_region(f, &flat, region);
    *out = flat;
    return true;
}

static bool make_regions(flattener *f) {
    tpi_profile *profile = f->profile;
    const size_t prefix = strlen(TPI_REGION_PREFIX);
    for (size_t at = 0; at < profile->timer_count; at++) {
        if (!entered(f, at) || f->notes[at].name != at ||
            strncmp(name_at(f, at), TPI_REGION_PREFIX, prefix) != 0)
            continue;
        tpi_region region = {.name = name_at(f, at) + prefix};
        tpi_region *regions =
            tpi_pool_grow(&profile->pool, profile->regions, profile->region_count, sizeof region);
        if (!regions || !make_table(f, &region.flat, at))
            return false;
        profile->regions = regions;
        regions[profile->region_count++] = region;
    }
    return true;
}

bool tpi_profile_flatten(tpi_profile *profile, const tpi_timer *main_thread, int rank) {
    tpi_pool scratch = {0};
    flattener f = {.profile = profile,
                   .times = main_thread,
                   .visits = tpi_profile_walk(profile, &scratch),
                   .notes = TPI_NEW(&scratch, note, profile->timer_count),
                   .rank = rank};
    profile->flat = (tpi_flat){0};
    profile->regions = NULL;
    profile->region_count = 0;
    bool done = f.visits && f.notes && take_notes(&f) && make_table(&f, &profile->flat, TPI_NONE) &&
                make_regions(&f);
    tpi_pool_release(&scratch);
    return done;
}

void tpi_profile_find_work(tpi_profile *profile) {
    tpi_meta *meta = &profile->meta;
    double seconds = meta->seconds.max;
    for (size_t i = 0; i < profile->flat.count; i++)
        if (tpi_is_mpi_name(profile->flat.rows[i].name))
            seconds -= profile->flat.rows[i].exclusive.max;
    meta->work_seconds = tpi_spread_of(seconds > 0 ? seconds : 0, meta->seconds.max_rank);
}
