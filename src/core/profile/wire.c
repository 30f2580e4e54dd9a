/* One walk over the schema serves both directions, so a new field travels too. */
#include "core/profile/wire.h"

#include "base/compiler.h"
#include "core/profile/merge.h"
#include "core/profile/schema.h"

#include <string.h>

/* Differs between byte orders and word sizes, and between most versions. */
#define MARK ((uint64_t)0x74707731 << 32 | sizeof(tpi_profile) << 16 | sizeof(tpi_timer))

typedef struct wire {
    tpi_profile *profile;
    tpi_text *out; /* NULL when unpacking */
    const char *at, *end;
    bool failed;
} wire;

static void carry_bytes(wire *w, void *value, size_t bytes) {
    if (w->out) {
        tpi_put_bytes(w->out, value, bytes);
    } else if (bytes <= (size_t)(w->end - w->at)) {
        memcpy(value, w->at, bytes);
        w->at += bytes;
    } else {
        w->failed = true;
    }
}

static void carry_string(wire *w, const char **string) {
    if (w->out) {
        tpi_put_bytes(w->out, *string, strlen(*string) + 1);
        return;
    }
    const char *terminator = memchr(w->at, '\0', (size_t)(w->end - w->at));
    w->failed |= !terminator;
    *string = terminator ? w->at : "";
    w->at = terminator ? terminator + 1 : w->end;
}

static void carry_record(wire *w, const tpi_record *record, char *owner);

static void carry_list(wire *w, const tpi_field *field, char *owner) {
    size_t count = tpi_list_count(field, owner), bytes = field->items->bytes;
    carry_bytes(w, &count, sizeof count);
    if (!w->out && count) {
        bool plausible = count <= (size_t)(w->end - w->at);
        char *items = plausible ? tpi_pool_array(&w->profile->pool, count, bytes) : NULL;
        w->failed |= !items;
        tpi_list_set(field, owner, items, items ? count : 0);
    }
    for (size_t i = 0; i < count && !w->failed; i++)
        carry_record(w, field->items, tpi_list_items(field, owner) + i * bytes);
}

static void carry_record(wire *w, const tpi_record *record, char *owner) {
    static const size_t sizes[] = {
        [TPI_FIELD_COUNT] = sizeof(uint64_t), [TPI_FIELD_INT] = sizeof(int),
        [TPI_FIELD_BOOL] = sizeof(bool),      [TPI_FIELD_REAL] = sizeof(double),
        [TPI_FIELD_PATH] = sizeof(size_t),    [TPI_FIELD_SPREAD] = sizeof(tpi_spread)};
    if (record->lacks_offset)
        carry_bytes(w, owner + record->lacks_offset, sizeof(uint64_t));
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        void *at = owner + f->offset;
        if (f->type == TPI_FIELD_STRING)
            carry_string(w, at);
        else if (f->type == TPI_FIELD_LIST)
            carry_list(w, f, owner);
        else if (f->type == TPI_FIELD_GROUP)
            carry_record(w, f->items, at);
        else
            carry_bytes(w, at, sizes[f->type]);
        if (f->type == TPI_FIELD_PATH)
            w->failed |= *(size_t *)at != TPI_NONE && *(size_t *)at >= w->profile->timer_count;
    }
}

/* Gives the column, which may be NULL. */
static void *carry_column(wire *w, void *column, size_t bytes) {
    unsigned char is_there = column != NULL;
    carry_bytes(w, &is_there, sizeof is_there);
    if (is_there && !w->out && !w->failed)
        w->failed = !(column = tpi_pool_alloc(&w->profile->pool, bytes));
    if (column)
        carry_bytes(w, column, bytes);
    return column;
}

static void carry_columns(wire *w, const tpi_series *series) {
    size_t spreads = series->count * sizeof(tpi_spread);
    size_t times = series->single_count * sizeof(tpi_single_time);
    for (size_t t = 0; t < series->timer_count + series->arena_count && !w->failed; t++) {
        bool is_timer = t < series->timer_count;
        tpi_track *track = is_timer ? &series->timers[t] : &series->arenas[t - series->timer_count];
        track->values = carry_column(w, track->values, spreads);
        w->failed |= !track->values || (is_timer && track->timer == TPI_NONE);
    }
    for (size_t t = 0; t < series->single_timer_count && !w->failed; t++) {
        tpi_single_timer *timer = &series->single_timers[t];
        timer->times = carry_column(w, timer->times, times);
        timer->mpi_times = carry_column(w, timer->mpi_times, times);
        w->failed |= !timer->times || timer->timer == TPI_NONE;
    }
}

static void carry_profile(wire *w) {
    uint64_t mark = MARK;
    carry_bytes(w, &mark, sizeof mark);
    if (!(w->failed |= mark != MARK))
        carry_record(w, &tpi_profile_record, (char *)w->profile);
    carry_columns(w, &w->profile->series);
    for (size_t i = 0; i < w->profile->timer_count && !w->failed; i++)
        w->failed = w->profile->timers[i].parent != TPI_NONE && w->profile->timers[i].parent >= i;
}

bool tpi_profile_pack(const tpi_profile *profile, tpi_text *out) {
    wire w = {.profile = (tpi_profile *)profile, .out = out};
    carry_profile(&w);
    return !w.failed && !out->failed;
}

bool tpi_profile_unpack(tpi_profile *profile, const char *bytes, size_t count) {
    tpi_profile_init(profile);
    /* The strings stay where they are in this copy. */
    const char *copy = tpi_pool_text(&profile->pool, bytes, count);
    if (!copy)
        return false;
    wire w = {.profile = profile, .at = copy, .end = copy + count};
    carry_profile(&w);
    if (!w.failed && w.at == w.end)
        return true;
    tpi_profile_release(profile);
    return false;
}

void tpi_stance_pack(const tpi_stance *stance, tpi_text *out) {
    wire w = {.out = out};
    uint64_t mark = MARK;
    carry_bytes(&w, &mark, sizeof mark);
    carry_record(&w, &tpi_stance_record, (char *)stance);
}

void tpi_stances_unpack(tpi_profile *into, const char *bytes, size_t count) {
    wire w = {.profile = into, .at = bytes, .end = bytes + count};
    while (w.at < w.end && !w.failed) {
        tpi_stance stance = {0};
        uint64_t mark = 0;
        carry_bytes(&w, &mark, sizeof mark);
        if (!(w.failed |= mark != MARK))
            carry_record(&w, &tpi_stance_record, (char *)&stance);
        if (!w.failed)
            TPI_APPEND(&into->pool, into->hangs.stances, into->hangs.stance_count, stance);
    }
}

bool tpi_profile_absorb(tpi_profile *into, const char *bytes, size_t count) {
    tpi_profile other;
    if (!tpi_profile_unpack(&other, bytes, count))
        return false;
    bool whole = !into->meta.ranks || !other.meta.ranks || tpi_profile_merge(into, &other);
    if (!whole || !into->meta.ranks) {
        tpi_profile_release(into);
        *into = other;
    } else {
        tpi_profile_release(&other);
    }
    return whole;
}
