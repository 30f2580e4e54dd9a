/* One walk over the saved profile's schema serves both directions, so a new field travels too. */
#include "core/profile/wire.h"

#include "base/compiler.h"
#include "core/profile/merge.h"
#include "core/profile/schema.h"

#include <string.h>

/* Differs between byte orders and word sizes, and between most versions. */
#define MARK ((uint64_t)0x74707731 << 32 | sizeof(tpi_profile))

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

static void carry_row(wire *w, size_t *row, size_t rows) {
    carry_bytes(w, row, sizeof *row);
    w->failed |= *row != TPI_NONE && *row >= rows;
}

/* `list` is the address of a pointer to the items. Gives them. */
static char *carry_array(wire *w, void *list, size_t *count, size_t item_bytes) {
    char *items = NULL;
    carry_bytes(w, count, sizeof *count);
    if (!w->out && *count) {
        bool plausible = *count <= (size_t)(w->end - w->at);
        items = plausible ? tpi_pool_array(&w->profile->pool, *count, item_bytes) : NULL;
        w->failed |= !items;
        *count = items ? *count : 0;
        memcpy(list, &items, sizeof items);
    }
    memcpy(&items, list, sizeof items);
    return items;
}

static void carry_record(wire *w, const tpi_record *record, void *owner) {
    static const size_t sizes[] = {[TPI_FIELD_COUNT] = sizeof(uint64_t),
                                   [TPI_FIELD_INT] = sizeof(int),
                                   [TPI_FIELD_BOOL] = sizeof(bool),
                                   [TPI_FIELD_REAL] = sizeof(double),
                                   [TPI_FIELD_SPREAD] =
                                       offsetof(tpi_spread, max_rank) + sizeof(int)};
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        void *at = (char *)owner + f->offset;
        if (f->type == TPI_FIELD_STRING) {
            carry_string(w, at);
        } else if (f->type == TPI_FIELD_PATH) {
            carry_row(w, at, w->profile->timer_count);
        } else if (f->type == TPI_FIELD_LIST) {
            size_t *count = (size_t *)((char *)owner + f->count_offset);
            char *items = carry_array(w, at, count, f->items->bytes);
            for (size_t i = 0; i < *count && !w->failed; i++)
                carry_record(w, f->items, items + i * f->items->bytes);
        } else {
            carry_bytes(w, at, sizes[f->type]);
        }
    }
}

static void carry_param(wire *w, tpi_param *param) {
    carry_string(w, &param->key);
    carry_array(w, &param->values, &param->value_count, sizeof *param->values);
    for (size_t i = 0; i < param->value_count; i++)
        carry_string(w, &param->values[i]);
    carry_record(w, &tpi_param_record, param);
}

static void carry_profile(wire *w) {
    tpi_profile *p = w->profile;
    uint64_t mark = MARK;
    carry_bytes(w, &mark, sizeof mark);
    if ((w->failed |= mark != MARK))
        return;
    carry_record(w, &tpi_meta_record, p);
    carry_array(w, &p->labels, &p->label_count, sizeof *p->labels);
    for (size_t i = 0; i < p->label_count; i++) {
        carry_string(w, &p->labels[i].key);
        carry_string(w, &p->labels[i].value);
    }
    carry_array(w, &p->params, &p->param_count, sizeof *p->params);
    for (size_t i = 0; i < p->param_count; i++)
        carry_param(w, &p->params[i]);
    carry_array(w, &p->timers, &p->timer_count, sizeof *p->timers);
    for (size_t i = 0; i < p->timer_count; i++) {
        carry_row(w, &p->timers[i].parent, i);
        carry_record(w, &tpi_timer_record, &p->timers[i]);
    }
    carry_record(w, &tpi_lists_record, p);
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
