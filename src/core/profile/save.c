#include "core/profile/save.h"

#include "base/decimal.h"
#include "base/escape.h"
#include "core/profile/schema.h"
#include "core/profile/series_save.h"
#include "core/profile/walk.h"

#include <math.h>
#include <string.h>

enum { MAX_INDENT = 16 };

typedef struct writer {
    tpi_text *out;
    const tpi_profile *profile;
    bool with_ranks;
    const size_t *numbers; /* each timer's place in the file */
} writer;

static void new_line(const writer *w, size_t level) {
    tpi_put(w->out, "\n");
    tpi_put_repeated(w->out, ' ', TPI_MIN(level, (size_t)MAX_INDENT));
}

static size_t format_real(char digits[TPI_DECIMAL_BYTES], double value, unsigned flags) {
    if (isnan(value) || value == 0 || (value < 0 && !(flags & TPI_SIGNED)))
        value = 0;
    value = TPI_MAX(-TPI_LARGEST_FIGURE, TPI_MIN(value, TPI_LARGEST_FIGURE));
    /* 17 digits always read back exactly. So do 15 for whole nanoseconds, and they look better. */
    double bounded = TPI_MAX(0.0, TPI_MIN(value, 1e6));
    bool brief = (double)(int64_t)(bounded * 1e9 + 0.25) / 1e9 == value;
    return tpi_decimal(digits, value, 'g', brief ? 15 : 17);
}

static void put_spread(const writer *w, const tpi_spread *spread, unsigned flags) {
    static const char *const keys[] = {"{\"min\":", ",\"avg\":", ",\"max\":"};
    const double values[] = {spread->min, spread->avg, spread->max};
    char digits[TPI_DECIMAL_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < TPI_COUNT(values); i++) {
        if (i == 0 || values[i] != values[i - 1])
            length = format_real(digits, values[i], flags);
        tpi_put(w->out, keys[i]);
        tpi_put_bytes(w->out, digits, length);
    }
    if (w->with_ranks && spread->max_rank >= 0)
        tpi_printf(w->out, ",\"max_rank\":%d", spread->max_rank);
    tpi_put(w->out, "}");
}

static void put_strings(const writer *w, const char *const *strings, size_t count) {
    tpi_put(w->out, "[");
    for (size_t i = 0; i < count; i++) {
        tpi_put(w->out, i ? "," : "");
        tpi_put_json(w->out, strings[i]);
    }
    tpi_put(w->out, "]");
}

static void put_path(const writer *w, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    put_strings(w, names, w->profile ? tpi_profile_path(w->profile, timer, names) : 0);
}

static void put_object(const writer *w, const tpi_record *record, const void *owner, size_t level);

static void put_list(const writer *w, const tpi_field *field, const char *owner, size_t level) {
    tpi_put(w->out, "[");
    for (size_t i = 0; i < tpi_list_count(field, owner); i++) {
        tpi_put(w->out, i ? "," : "");
        new_line(w, level + 1);
        put_object(w, field->items, tpi_list_items(field, owner) + i * field->items->bytes,
                   level + 1);
    }
    tpi_put(w->out, "]");
}

static void put_value(const writer *w, const tpi_field *field, const char *owner, size_t level) {
    const void *at = owner + field->offset;
    char digits[TPI_DECIMAL_BYTES];
    switch (field->type) {
    case TPI_FIELD_STRING:
        tpi_put_json(w->out, *(const char *const *)at);
        break;
    case TPI_FIELD_COUNT: /* JSON readers stop at 63 bits */
        tpi_printf(w->out, "%lld", (long long)TPI_MIN(*(const uint64_t *)at, (uint64_t)INT64_MAX));
        break;
    case TPI_FIELD_INT:
        tpi_printf(w->out, "%d", *(const int *)at);
        break;
    case TPI_FIELD_BOOL:
        tpi_put(w->out, *(const bool *)at ? "true" : "false");
        break;
    case TPI_FIELD_REAL:
        tpi_put_bytes(w->out, digits, format_real(digits, *(const double *)at, field->flags));
        break;
    case TPI_FIELD_SPREAD:
        put_spread(w, at, field->flags);
        break;
    case TPI_FIELD_PATH:
        if (field->flags & TPI_NUMBERED && w->numbers)
            tpi_printf(w->out, "%zu", w->numbers[*(const size_t *)at]);
        else
            put_path(w, *(const size_t *)at);
        break;
    case TPI_FIELD_LIST:
        put_list(w, field, owner, level);
        break;
    case TPI_FIELD_GROUP:
        put_object(w, field->items, at, level);
        break;
    }
}

static bool is_left_out(const tpi_record *record, const tpi_field *field, const char *owner) {
    const void *at = owner + field->offset;
    if (field->type == TPI_FIELD_GROUP) {
        size_t i = 0;
        while (i < field->items->field_count &&
               is_left_out(field->items, &field->items->fields[i], at))
            i++;
        return i == field->items->field_count;
    }
    if (field->type == TPI_FIELD_SPREAD)
        return !(field->flags & TPI_REQUIRED) && !((const tpi_spread *)at)->measured;
    if (field->type == TPI_FIELD_LIST || field->type == TPI_FIELD_PATH)
        return field->flags & TPI_SPARSE &&
               (field->items ? !tpi_list_count(field, owner) : *(const size_t *)at == TPI_NONE);
    uint64_t lacks = record->lacks_offset ? *(const uint64_t *)(owner + record->lacks_offset) : 0;
    if (!(field->flags & TPI_SPARSE) && !(lacks && lacks & TPI_BIT_AT(field->offset)))
        return false;
    return field->type == TPI_FIELD_STRING ? !**(const char *const *)at
           : field->type == TPI_FIELD_INT  ? *(const int *)at == -1
           : field->type == TPI_FIELD_BOOL ? !*(const bool *)at
           : field->type == TPI_FIELD_REAL ? *(const double *)at == 0
                                           : !*(const uint64_t *)at;
}

/* Each but an object's first follows a comma. */
static void put_fields(const writer *w, const tpi_record *record, const void *owner, size_t level,
                       bool line_each) {
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        if (!f->key)
            put_fields(w, f->items, (const char *)owner + f->offset, level, line_each);
        if (!f->key || is_left_out(record, f, owner) || w->out->failed)
            continue;
        if (f->type == TPI_FIELD_SPREAD && w->profile && w->profile->meta.partial &&
            !((const tpi_spread *)((const char *)owner + f->offset))->measured)
            continue;
        tpi_put(w->out, w->out->data[w->out->length - 1] == '{' ? "" : ",");
        if (line_each)
            new_line(w, level);
        tpi_put(w->out, "\"");
        tpi_put(w->out, f->key);
        tpi_put(w->out, "\":");
        put_value(w, f, owner, level);
    }
}

static void put_object(const writer *w, const tpi_record *record, const void *owner, size_t level) {
    tpi_put(w->out, "{");
    put_fields(w, record, owner, level, false);
    tpi_put(w->out, "}");
}

/* Starts member number `i` of an object whose keys are the user's. */
static void put_key(const writer *w, size_t i, const char *key, size_t level) {
    tpi_put(w->out, i ? "," : "");
    new_line(w, level);
    tpi_put_json(w->out, key);
    tpi_put(w->out, ":");
}

static void put_meta(const writer *w) {
    tpi_put(w->out, "\"meta\":{");
    put_fields(w, &tpi_meta_record, w->profile, 1, true);
    tpi_put(w->out, ",\n \"labels\":{");
    for (size_t i = 0; i < w->profile->label_count; i++) {
        put_key(w, i, w->profile->labels[i].key, 2);
        tpi_put_json(w->out, w->profile->labels[i].value);
    }
    tpi_put(w->out, "}},\n");
}

static void put_params(const writer *w) {
    const tpi_param *params = w->profile->params;
    tpi_put(w->out, "\"params\":{");
    for (size_t i = 0; i < w->profile->param_count; i++) {
        put_key(w, i, params[i].key, 1);
        put_strings(w, params[i].values, params[i].value_count);
    }
    tpi_put(w->out, "},\n\"param_sources\":{");
    for (size_t i = 0; i < w->profile->param_count; i++) {
        put_key(w, i, params[i].key, 1);
        put_object(w, &tpi_param_record, &params[i], 1);
    }
    tpi_put(w->out, "},\n");
}

static void put_timers(const writer *w, const tpi_visit *visits) {
    size_t count = w->profile->timer_count;
    tpi_put(w->out, "\"timers\":[");
    for (size_t at = 0; at < count; at++) {
        size_t depth = visits[at].depth, next_depth = at + 1 < count ? visits[at + 1].depth : 1;
        new_line(w, depth);
        tpi_put(w->out, "{");
        put_fields(w, &tpi_timer_record, &w->profile->timers[visits[at].timer], depth, false);
        tpi_put(w->out, ",\"children\":[");
        for (size_t open = depth; open >= next_depth; open--)
            tpi_put(w->out, "]}");
        tpi_put(w->out, next_depth <= depth && at + 1 < count ? "," : "");
    }
    tpi_put(w->out, "]");
}

bool tpi_profile_save(const tpi_profile *profile, tpi_text *out) {
    const tpi_meta *meta = &profile->meta;
    bool mpi = meta->rank >= 0 || meta->ranks > 1 || meta->job_ranks > 1;
    tpi_pool scratch = {0};
    size_t *numbers = TPI_NEW(&scratch, size_t, profile->timer_count);
    const tpi_visit *visits = numbers ? tpi_profile_walk(profile, &scratch) : NULL;
    const writer w = {out, profile, mpi && !meta->from_log, numbers};
    for (size_t at = 0; visits && at < profile->timer_count; at++)
        numbers[visits[at].timer] = at;
    if (visits) {
        tpi_printf(out, "{\"format\":\"%s\",\"version\":%d,\n", TPI_PROFILE_FORMAT,
                   TPI_PROFILE_VERSION);
        put_meta(&w);
        put_params(&w);
        put_timers(&w, visits);
        put_fields(&w, &tpi_lists_record, profile, 0, true);
        tpi_series_save(profile, numbers, w.with_ranks, out);
        tpi_put(out, "}\n");
    }
    tpi_pool_release(&scratch);
    return visits && !out->failed;
}

void tpi_communicator_save(const tpi_communicator *communicator, tpi_text *out) {
    put_object(&(writer){out, NULL, true, NULL}, &tpi_communicator_record, communicator, 0);
}
