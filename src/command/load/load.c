#include "command/load/load.h"

#include "base/error.h"
#include "command/load/tracks.h"

#include <string.h>

static tp_status explain(const char *name, FILE *file, const json_error_t *error) {
    if (!*error->text || json_error_code(error) == json_error_out_of_memory)
        return TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", name);
    if (json_error_code(error) == json_error_stack_overflow)
        return TPI_FAIL(TP_OVER_LIMIT, "%s:%d: the JSON is too deeply nested", name, error->line);
    if (json_error_code(error) == json_error_null_character)
        return TPI_FAIL(TP_BAD_VALUE, "%s:%d: a string holds \\u0000", name, error->line);
    if (feof(file) && json_error_code(error) != json_error_end_of_input_expected)
        return TPI_FAIL(TP_BAD_SYNTAX, "%s:%d: the file is cut short: it ends inside the JSON",
                        name, error->line);
    return TPI_FAIL(TP_BAD_SYNTAX, "%s:%d: not valid JSON: %s", name, error->line, error->text);
}

static tp_status check_format(const char *name, const json_t *root) {
    const char *format = json_string_value(json_object_get(root, "format"));
    const json_t *version = json_object_get(root, "version");
    if (!format || strcmp(format, TPI_PROFILE_FORMAT) != 0)
        return TPI_FAIL(TP_BAD_SYNTAX, "%s: not a tinyprof profile: its \"format\" is not \"%s\"",
                        name, TPI_PROFILE_FORMAT);
    if (json_number_value(version) > (double)TPI_PROFILE_VERSION)
        return TPI_FAIL(TP_BAD_VALUE,
                        "%s: the profile is of version %.15g, which is newer than this tinyprof "
                        "reads (version %d); use a newer tinyprof",
                        name, json_number_value(version), TPI_PROFILE_VERSION);
    if (json_number_value(version) != (double)TPI_PROFILE_VERSION)
        return TPI_FAIL(TP_BAD_VALUE, "%s: the profile has no valid \"version\"", name);
    return TP_OK;
}

static bool load_timers(tpi_loader *loader, const json_t *list, tpi_where where, size_t parent,
                        int depth) {
    if (!json_is_array(list))
        return tpi_load_refuse(loader, &where, list ? "is not a list" : "is missing");
    if (depth > TPI_MAX_DEPTH && json_array_size(list)) {
        loader->status =
            TPI_FAIL(TP_OVER_LIMIT, "%s: the timers are too deeply nested: over %d levels",
                     loader->name, TPI_MAX_DEPTH);
        return false;
    }
    for (where.item = 0; where.item < json_array_size(list); where.item++) {
        const json_t *object = json_array_get(list, where.item);
        const json_t *children = json_object_get(object, "children");
        size_t row = loader->profile->timer_count;
        tpi_timer *timer = tpi_load_timer(loader, parent);
        if (!timer || !tpi_load_record(loader, object, &where, &tpi_timer_record, timer))
            return false;
        if (children && !json_is_null(children) &&
            !load_timers(loader, children, (tpi_where){&where, "children", TPI_NONE}, row,
                         depth + 1))
            return false;
    }
    return true;
}

static void load_labels(tpi_loader *loader, json_t *labels) {
    tpi_profile *profile = loader->profile;
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        const json_t *value = json_object_iter_value(at);
        tpi_label label = {.key = tpi_pool_string(&profile->pool, json_object_iter_key(at))};
        if ((json_is_string(value) || json_is_number(value)) &&
            tpi_load_string(loader, value, NULL, &label.value))
            TPI_APPEND(&profile->pool, profile->labels, profile->label_count, label);
    }
}

static bool load_values(tpi_loader *loader, const json_t *values, tpi_param *param) {
    const tpi_where outer = {NULL, "params", TPI_NONE};
    tpi_where where = {&outer, param->key, TPI_NONE};
    if (!json_is_array(values))
        return tpi_load_refuse(loader, &where, "is not a list");
    param->value_count = json_array_size(values);
    if (!(param->values = TPI_NEW(&loader->profile->pool, const char *, param->value_count)))
        return false;
    for (where.item = 0; where.item < param->value_count; where.item++)
        if (!tpi_load_string(loader, json_array_get(values, where.item), &where,
                             &param->values[where.item]))
            return false;
    return true;
}

static bool load_params(tpi_loader *loader, json_t *params, const json_t *sources) {
    const tpi_where outer = {NULL, "param_sources", TPI_NONE};
    tpi_profile *profile = loader->profile;
    if (params && !json_is_object(params))
        return tpi_load_refuse(loader, &(tpi_where){NULL, "params", TPI_NONE}, "is not an object");
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        const char *key = tpi_pool_string(&profile->pool, json_object_iter_key(at));
        tpi_param param = {.key = key, .origin = "", .used = true};
        if (!key || !load_values(loader, json_object_iter_value(at), &param))
            return false;
        const json_t *found = json_object_get(sources, key);
        if (found && !tpi_load_record(loader, found, &(tpi_where){&outer, key, TPI_NONE},
                                      &tpi_param_record, &param))
            return false;
        TPI_APPEND(&profile->pool, profile->params, profile->param_count, param);
    }
    return true;
}

static void load_parts(tpi_loader *loader, const json_t *root) {
    const json_t *meta = json_object_get(root, "meta");
    const tpi_where where = {NULL, "meta", TPI_NONE};
    tpi_profile *profile = loader->profile;
    profile->meta.complete = true;
    profile->meta.partial = json_is_true(json_object_get(meta, "partial")); /* `seconds` needs it */
    load_labels(loader, json_object_get(meta, "labels"));
    if ((meta || tpi_load_refuse(loader, &where, "is missing")) &&
        tpi_load_record(loader, meta, &where, &tpi_meta_record, profile) &&
        load_params(loader, json_object_get(root, "params"),
                    json_object_get(root, "param_sources")) &&
        load_timers(loader, json_object_get(root, "timers"), (tpi_where){NULL, "timers", TPI_NONE},
                    TPI_NONE, 1) &&
        tpi_load_record(loader, root, NULL, &tpi_lists_record, profile) &&
        tpi_load_check_limits(loader) && tpi_load_series(loader, root))
        profile->pool.failed |=
            !tpi_profile_fill_defaults(profile, json_is_array(json_object_get(root, "flat")));
    if (profile->pool.failed)
        loader->status = TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", loader->name);
}

tp_status tpi_profile_load(FILE *file, const char *name, tpi_profile *out) {
    tpi_loader loader = {.name = name, .profile = out};
    json_error_t error;
    tpi_profile_init(out);
    json_t *root = json_loadf(file, 0, &error);
    loader.status = root ? check_format(name, root) : explain(name, file, &error);
    if (loader.status == TP_OK)
        load_parts(&loader, root);
    json_decref(root);
    tpi_index_release(&loader.paths);
    if (loader.status != TP_OK)
        tpi_profile_release(out);
    return loader.status;
}
