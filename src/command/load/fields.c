#include "command/load/fields.h"

#include "base/error.h"
#include "base/text.h"

#include <limits.h>

/* Only the innermost levels, so that the cause is never cut off. */
static void put_where(tpi_text *text, const tpi_where *where, int levels) {
    if (where->outer && levels > 1)
        put_where(text, where->outer, levels - 1);
    tpi_printf(text, "%s%.60s", !where->outer ? "" : levels > 1 ? "." : "...", where->key);
    if (where->item != TPI_NONE)
        tpi_printf(text, "[%zu]", where->item);
}

bool tpi_load_refuse(tpi_loader *loader, const tpi_where *where, const char *fault) {
    char place[512];
    tpi_text text = tpi_text_in(place, sizeof place);
    if (where)
        put_where(&text, where, 6);
    loader->status = TPI_FAIL(TP_BAD_VALUE, "%s: %s %s", loader->name, place, fault);
    return false;
}

bool tpi_load_string(tpi_loader *loader, const json_t *value, const tpi_where *where,
                     const char **out) {
    char digits[32];
    const char *text = json_string_value(value);
    if (json_is_number(value))
        text = tpi_format(digits, sizeof digits, "%.15g", json_number_value(value));
    if (!text)
        return tpi_load_refuse(loader, where, "is not a string");
    const char *copy = tpi_pool_string(&loader->profile->pool, text);
    *out = copy ? copy : "";
    return copy;
}

tpi_timer *tpi_load_timer(tpi_loader *loader, size_t parent) {
    tpi_profile *profile = loader->profile;
    TPI_APPEND(&profile->pool, profile->timers, profile->timer_count,
               (tpi_timer){.parent = parent});
    return profile->pool.failed ? NULL : &profile->timers[profile->timer_count - 1];
}

static size_t find_timer(tpi_loader *loader, size_t parent, const char *name) {
    tpi_profile *profile = loader->profile;
    for (; loader->indexed < profile->timer_count; loader->indexed++) {
        const tpi_timer *timer = &profile->timers[loader->indexed];
        profile->pool.failed |=
            tpi_index_add(&loader->paths, timer->parent, timer->name, loader->indexed) == TPI_NONE;
    }
    return tpi_index_find(&loader->paths, parent, name);
}

/* A path that "timers" lacks gets rows that no thread entered. */
static bool load_path(tpi_loader *loader, const json_t *names, const tpi_where *where,
                      size_t *timer) {
    if (!json_is_array(names))
        return tpi_load_refuse(loader, where, "is not a list of names");
    if (json_array_size(names) > TPI_MAX_DEPTH)
        return tpi_load_refuse(loader, where, "is too deeply nested");
    *timer = TPI_NONE;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        if (!json_is_string(name))
            return tpi_load_refuse(loader, where, "is not a list of names");
        size_t parent = *timer;
        if ((*timer = find_timer(loader, parent, json_string_value(name))) != TPI_NONE)
            continue;
        *timer = loader->profile->timer_count;
        tpi_timer *row = tpi_load_timer(loader, parent);
        if (!row || !tpi_load_string(loader, name, where, &row->name))
            return false;
    }
    return true;
}

bool tpi_load_real(tpi_loader *loader, const json_t *value, const tpi_where *where, unsigned flags,
                   double *out) {
    if (!json_is_number(value))
        return tpi_load_refuse(loader, where, value ? "is not a number" : "is missing");
    *out = json_number_value(value);
    if (*out < 0 && !(flags & TPI_SIGNED))
        return tpi_load_refuse(loader, where, "is negative");
    return (*out >= -TPI_LARGEST_FIGURE && *out <= TPI_LARGEST_FIGURE) ||
           tpi_load_refuse(loader, where, "is out of range");
}

/* Tools that rewrite JSON may turn 3 into 3.0. */
static bool load_whole(tpi_loader *loader, const json_t *value, const tpi_where *where,
                       long long least, long long most, long long *out) {
    double real = json_real_value(value);
    bool whole =
        json_is_real(value) && real > -9e18 && real < 9e18 && real == (double)(long long)real;
    if (!whole && !json_is_integer(value))
        return tpi_load_refuse(loader, where, "is not a whole number");
    *out = whole ? (long long)real : json_integer_value(value);
    return (*out >= least && *out <= most) ||
           tpi_load_refuse(loader, where, *out < 0 ? "is negative" : "is out of range");
}

bool tpi_load_int(tpi_loader *loader, const json_t *value, const tpi_where *where, int *out) {
    long long number = 0;
    bool done = load_whole(loader, value, where, INT_MIN, INT_MAX, &number);
    *out = done ? (int)number : -1;
    return done;
}

static bool load_spread(tpi_loader *loader, const json_t *object, const tpi_where *where,
                        unsigned flags, tpi_spread *spread) {
    static const char *const keys[] = {"min", "avg", "max"};
    double *const figures[] = {&spread->min, &spread->avg, &spread->max};
    if (!json_is_object(object))
        return tpi_load_refuse(loader, where, "is not an object with min, avg and max");
    for (size_t i = 0; i < TPI_COUNT(keys); i++)
        if (!tpi_load_real(loader, json_object_get(object, keys[i]),
                           &(tpi_where){where, keys[i], TPI_NONE}, flags, figures[i]))
            return false;
    const json_t *rank = json_object_size(object) > 3 ? json_object_get(object, "max_rank") : NULL;
    spread->measured = true;
    return !rank || json_is_null(rank) ||
           tpi_load_int(loader, rank, &(tpi_where){where, "max_rank", TPI_NONE}, &spread->max_rank);
}

static bool load_list(tpi_loader *loader, const json_t *list, const tpi_where *where,
                      const tpi_field *field, char *owner) {
    if (!json_is_array(list))
        return tpi_load_refuse(loader, where, "is not a list");
    size_t count = json_array_size(list), bytes = field->items->bytes;
    char *items = tpi_pool_array(&loader->profile->pool, count, bytes);
    for (size_t i = 0; items && i < count; i++)
        if (!tpi_load_record(loader, json_array_get(list, i),
                             &(tpi_where){where->outer, where->key, i}, field->items,
                             items + i * bytes))
            return false;
    tpi_list_set(field, owner, items, items ? count : 0);
    return items;
}

static bool load_value(tpi_loader *loader, const json_t *value, const tpi_where *where,
                       const tpi_field *field, char *owner) {
    void *at = owner + field->offset;
    long long count = 0;
    switch (field->type) {
    case TPI_FIELD_STRING:
        return tpi_load_string(loader, value, where, at);
    case TPI_FIELD_COUNT:
        if (!load_whole(loader, value, where, 0, INT64_MAX, &count))
            return false;
        *(uint64_t *)at = (uint64_t)count;
        return true;
    case TPI_FIELD_INT:
        return tpi_load_int(loader, value, where, at);
    case TPI_FIELD_BOOL:
        *(bool *)at = json_is_true(value);
        return json_is_boolean(value) || tpi_load_refuse(loader, where, "is not true or false");
    case TPI_FIELD_REAL:
        return tpi_load_real(loader, value, where, field->flags, at);
    case TPI_FIELD_SPREAD:
        return load_spread(loader, value, where, field->flags, at);
    case TPI_FIELD_PATH:
        if (!(field->flags & TPI_NUMBERED))
            return load_path(loader, value, where, at);
        if (!load_whole(loader, value, where, 0, INT_MAX, &count))
            return false;
        *(size_t *)at = (size_t)count; /* tpi_load_series checks it */
        return true;
    case TPI_FIELD_LIST:
        return load_list(loader, value, where, field, owner);
    case TPI_FIELD_GROUP:
        return tpi_load_record(loader, value, where, field->items, at);
    }
    return false;
}

bool tpi_load_record(tpi_loader *loader, const json_t *object, const tpi_where *where,
                     const tpi_record *record, void *owner) {
    if (!json_is_object(object))
        return tpi_load_refuse(loader, where, "is not an object");
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        const json_t *value = f->key ? json_object_get(object, f->key) : object;
        const tpi_where inside = {where, f->key, TPI_NONE};
        bool is_given = value && !json_is_null(value);
        void *at = (char *)owner + f->offset;
        if (f->type == TPI_FIELD_STRING && !*(const char **)at)
            *(const char **)at = "";
        if (f->type == TPI_FIELD_INT && f->flags & TPI_SPARSE)
            *(int *)at = -1;
        if (f->type == TPI_FIELD_PATH)
            *(size_t *)at = TPI_NONE;
        if (f->type == TPI_FIELD_SPREAD)
            ((tpi_spread *)at)->max_rank = loader->profile->meta.rank;
        if (record->lacks_offset && (f->type == TPI_FIELD_COUNT || f->type == TPI_FIELD_REAL)) {
            uint64_t *lacks = (uint64_t *)((char *)owner + record->lacks_offset);
            *lacks = (*lacks & ~TPI_BIT_AT(f->offset)) | (is_given ? 0 : TPI_BIT_AT(f->offset));
        }
        if (!is_given) {
            if (f->flags & TPI_REQUIRED &&
                !(f->type == TPI_FIELD_SPREAD && loader->profile->meta.partial))
                return tpi_load_refuse(loader, &inside, "is missing");
        } else if (!load_value(loader, value, f->key ? &inside : where, f, owner)) {
            if (!(f->flags & TPI_LOOSE) || loader->status != TP_BAD_VALUE)
                return false;
            loader->status = TP_OK;
        }
    }
    return true;
}
