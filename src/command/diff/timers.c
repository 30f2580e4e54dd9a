/* Pairs the timers of two runs, by path or by name. */
#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "command/diff/comparison.h"
#include "core/profile/walk.h"

#include <string.h>

static size_t add_timer(tpi_comparison *c, tpi_index *index, size_t parent, const char *name,
                        int side, const tpi_timer *timer) {
    size_t row = tpi_compare_row(c, index, parent, name, &c->timer_count);
    if (row != TPI_NONE) {
        c->timers[row].name = name;
        c->timers[row].parent = parent;
        c->timers[row].sides[side] = timer;
    }
    return row;
}

static tp_status not_found(const tpi_comparison *c, int side, const char *kind, const char *nearest,
                           const char *advice) {
    if (nearest)
        return TPI_FAIL(TP_NOT_FOUND, "%s has no %s '%s'; did you mean '%s'?",
                        c->options.names[side], kind, c->options.subtree, nearest);
    return TPI_FAIL(TP_NOT_FOUND, "%s has no %s '%s'%s", c->options.names[side], kind,
                    c->options.subtree, advice);
}

typedef enum match { NO_MATCH, MATCHES_END, MATCHES_WHOLE } match;

/* Compares text, and never splits `path`, because a name may hold a slash. */
static match match_path(const tpi_profile *run, size_t timer, const char *path) {
    size_t left = strlen(path);
    for (; timer != TPI_NONE; timer = run->timers[timer].parent) {
        const char *name = run->timers[timer].name;
        size_t length = strlen(name);
        if (length > left || memcmp(path + left - length, name, length) != 0)
            return NO_MATCH;
        left -= length;
        if (!left)
            return run->timers[timer].parent == TPI_NONE ? MATCHES_WHOLE : MATCHES_END;
        if (path[--left] != '/')
            return NO_MATCH;
    }
    return NO_MATCH;
}

static const char *path_text(char *buffer, size_t bytes, const tpi_profile *run, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    tpi_text text = tpi_text_in(buffer, bytes);
    size_t count = tpi_profile_path(run, timer, names);
    for (size_t i = 0; i < count; i++)
        tpi_printf(&text, "%s%s", i ? "/" : "", names[i]);
    return buffer;
}

static tp_status find_subtree(const tpi_comparison *c, int side, size_t *root) {
    const tpi_profile *run = c->options.runs[side];
    const char *path = c->options.subtree, *slash = strrchr(path, '/');
    tpi_suggestion nearest = {.typed = slash ? slash + 1 : path};
    size_t matches = 0, near = TPI_NONE, first = TPI_NONE;
    for (size_t i = 0; i < run->timer_count; i++) {
        match found = match_path(run, i, path);
        if (found != NO_MATCH) {
            *root = i;
            first = matches++ ? first : i;
        }
        if (found == MATCHES_WHOLE)
            return TP_OK;
        const char *best = nearest.best;
        tpi_suggest_offer(&nearest, run->timers[i].name);
        near = nearest.best == best ? near : i;
    }
    char one[TPI_MESSAGE_BYTES / 4], two[TPI_MESSAGE_BYTES / 4];
    if (!matches)
        return not_found(c, side, "timer",
                         nearest.best ? path_text(one, sizeof one, run, near) : NULL, "");
    if (matches > 1)
        return TPI_FAIL(TP_BAD_VALUE, "%s has %zu timers '%s'; give a path such as '%s' or '%s'",
                        c->options.names[side], matches, path,
                        path_text(one, sizeof one, run, first),
                        path_text(two, sizeof two, run, *root));
    return TP_OK;
}

static void add_tree(tpi_comparison *c, tpi_index *index, int side, size_t root, size_t *rows) {
    const tpi_profile *run = c->options.runs[side];
    for (size_t i = 0; i < run->timer_count; i++) {
        const tpi_timer *timer = &run->timers[i];
        size_t parent = timer->parent == TPI_NONE ? TPI_NONE : rows[timer->parent];
        bool inside = root == TPI_NONE || i == root || parent != TPI_NONE;
        rows[i] = inside ? add_timer(c, index, parent, timer->name, side, timer) : TPI_NONE;
        if (i == root)
            c->total.sides[side] = timer;
    }
}

tp_status tpi_match_paths(tpi_comparison *c) {
    const tpi_profile *const *runs = c->options.runs;
    tpi_index index = {0};
    tp_status status = TP_OK;
    c->timers = TPI_NEW(&c->pool, tpi_timer_change,
                        runs[TPI_BEFORE]->timer_count + runs[TPI_AFTER]->timer_count);
    for (int side = 0; side < TPI_SIDES && status == TP_OK; side++) {
        size_t root = TPI_NONE;
        c->row_of[side] = TPI_NEW(&c->pool, size_t, runs[side]->timer_count);
        if (c->options.subtree)
            status = find_subtree(c, side, &root);
        if (status == TP_OK && !c->pool.failed)
            add_tree(c, &index, side, root, c->row_of[side]);
    }
    tpi_index_release(&index);
    return status;
}

static bool is_region_timer(const char *name, const char *region) {
    size_t length = strlen(TPI_REGION_PREFIX);
    return strncmp(name, TPI_REGION_PREFIX, length) == 0 && strcmp(name + length, region) == 0;
}

/* The region's time is that of its own timer, unless a log folded that into "Other". */
static tpi_timer region_total(const tpi_region *region, bool is_partial) {
    tpi_timer total = {0};
    for (size_t i = 0; i < region->flat.count; i++) {
        const tpi_timer *row = &region->flat.rows[i];
        if (is_region_timer(row->name, region->name))
            return (tpi_timer){.inclusive = row->inclusive, .error_seconds = row->error_seconds};
        total.inclusive.max += row->exclusive.max;
    }
    total.inclusive.measured = !is_partial;
    return total;
}

static tp_status find_table(tpi_comparison *c, int side, const tpi_flat **table) {
    const tpi_profile *run = c->options.runs[side];
    const char *wanted = c->options.subtree;
    tpi_suggestion nearest = {.typed = wanted};
    *table = &run->flat;
    if (!wanted)
        return TP_OK;
    for (size_t i = 0; i < run->region_count; i++) {
        const tpi_region *region = &run->regions[i];
        if (strcmp(region->name, wanted) == 0 || is_region_timer(wanted, region->name)) {
            *table = &region->flat;
            c->total.sides[side] = tpi_kept_timer(c, region_total(region, run->meta.partial));
            return TP_OK;
        }
        tpi_suggest_offer(&nearest, region->name);
    }
    return not_found(c, side, "region", nearest.best,
                     ". Without call trees on both sides, only a region can be compared alone");
}

/* Gives whether it has a log's "Other" row, which is no timer and is left out. */
static bool add_table(tpi_comparison *c, tpi_index *index, int side, const tpi_flat *table) {
    const tpi_meta *meta = &c->options.runs[side]->meta;
    uint64_t share = tpi_knows_ranks(c->options.runs[!side]) ? 1 : TPI_MAX(meta->ranks, 1U);
    bool other = false;
    for (size_t i = 0; i < table->count; i++) {
        tpi_timer row = table->rows[i];
        row.calls /= share;
        row.threads = meta->ranks / share;
        if (meta->from_log && strcmp(row.name, TPI_LOG_OTHER) == 0) {
            other = true;
            c->other_seconds[side] = tpi_figure(row.exclusive.avg);
        } else {
            add_timer(c, index, TPI_NONE, row.name, side, tpi_kept_timer(c, row));
        }
    }
    return other;
}

/* A timer that an excerpt lacks has neither appeared nor gone. */
static void leave_out_unknown(tpi_comparison *c) {
    size_t kept = 0;
    for (size_t i = 0; i < c->timer_count; i++) {
        const tpi_timer *const *sides = c->timers[i].sides;
        if ((sides[TPI_BEFORE] || !c->options.runs[TPI_BEFORE]->meta.partial) &&
            (sides[TPI_AFTER] || !c->options.runs[TPI_AFTER]->meta.partial))
            c->timers[kept++] = c->timers[i];
    }
    c->left_out = c->timer_count - kept;
    c->timer_count = kept;
}

tp_status tpi_match_names(tpi_comparison *c) {
    const tpi_flat *tables[TPI_SIDES];
    for (int side = 0; side < TPI_SIDES; side++) {
        tp_status status = find_table(c, side, &tables[side]);
        if (status != TP_OK)
            return status;
    }
    c->timers =
        TPI_NEW(&c->pool, tpi_timer_change, tables[TPI_BEFORE]->count + tables[TPI_AFTER]->count);
    if (!c->timers)
        return TP_OK;
    tpi_index index = {0};
    bool others[TPI_SIDES];
    for (int side = 0; side < TPI_SIDES; side++)
        others[side] = add_table(c, &index, side, tables[side]);
    leave_out_unknown(c);
    for (size_t i = 0; i < c->timer_count; i++)
        for (int side = 0; side < TPI_SIDES; side++)
            c->timers[i].maybe_in_other |= !c->timers[i].sides[side] && others[side];
    tpi_index_release(&index);
    return TP_OK;
}
