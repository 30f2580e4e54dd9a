/* Caliper's split JSON: a list of nodes, and a table that has a row for each. */
#include "base/escape.h"
#include "command/export/export.h"
#include "command/export/json.h"
#include "core/analysis/functions.h"
#include "core/analysis/singles.h"

/* Hatchet takes a column with "(inc)" in its name for inclusive. */
static const char *const columns[] = {"path",           "time",  "time (inc)", "min time (inc)",
                                      "max time (inc)", "calls", "error",      "error (inc)"};

/* Pandas reads null as not a number. */
static json_t *time_of(const tpi_profile *profile, const tpi_spread *spread, double seconds) {
    return spread->measured || !profile->meta.partial ? json_real(tpi_figure(seconds))
                                                      : json_null();
}

static json_t *row_of(const tpi_profile *profile, size_t row, double in_leaves) {
    const tpi_timer *timer = &profile->timers[row];
    const tpi_spread *own = &timer->exclusive, *all = &timer->inclusive;
    return json_pack("[Ioooofff]", (json_int_t)row,
                     time_of(profile, own, tpi_mean_of_all(profile, timer, own) - in_leaves),
                     time_of(profile, all, tpi_mean_of_all(profile, timer, all)),
                     time_of(profile, all, all->min), time_of(profile, all, all->max),
                     (double)timer->calls / (double)profile->meta.ranks,
                     tpi_figure(timer->exclusive_error_seconds), tpi_figure(timer->error_seconds));
}

static json_t *node_of(const char *name, size_t parent) {
    json_t *node = json_pack("{soss}", "label", tpi_json_string(name), "column", "path");
    if (parent != TPI_NONE)
        tpi_json_add(&node, "parent", json_integer((json_int_t)parent));
    return node;
}

/* What the timer's functions are multiplied by. */
static double weight_of(const tpi_profile *profile, const tpi_timer *timer) {
    return tpi_functions_fit(&timer->functions, tpi_mean_of_all(profile, timer, &timer->exclusive));
}

static void add_leaves(json_t **nodes, json_t **data, const tpi_functions *list, size_t timer,
                       double weight) {
    for (size_t i = 0; i < list->count; i++) {
        double seconds = weight * tpi_figure(list->rows[i].seconds);
        tpi_json_add(
            data, NULL,
            json_pack("[Iffnnnnn]", (json_int_t)json_array_size(*nodes), seconds, seconds));
        tpi_json_add(nodes, NULL, node_of(list->rows[i].name, timer));
    }
}

/* Any other key is the run's metadata, by which Thicket picks and groups runs. */
static void add_metadata(json_t **root, const tpi_profile *profile) {
    const tpi_meta *meta = &profile->meta;
    tpi_json_add(root, "mpi.world.size", json_integer((json_int_t)meta->ranks));
    tpi_json_add(root, "threads", json_integer((json_int_t)meta->threads));
    tpi_json_add(root, "steps", json_integer((json_int_t)meta->steps));
    tpi_json_add(root, "seconds", time_of(profile, &meta->seconds, meta->seconds.max));
    tpi_json_add(root, "complete", json_boolean(meta->complete));
    tpi_json_add(root, "command", tpi_json_string(meta->command));
    if (meta->partial)
        tpi_json_add(root, "partial", json_true());
    if (*meta->note)
        tpi_json_add(root, "note", tpi_json_string(meta->note));
    tpi_text key = {0};
    for (size_t i = 0; i < profile->label_count; i++) {
        tpi_text_cut(&key, 0);
        tpi_put(&key, "label.");
        tpi_put_printable(&key, profile->labels[i].key);
        tpi_json_add(root, tpi_text_string(&key),
                     key.failed ? NULL : tpi_json_string(profile->labels[i].value));
    }
    tpi_text_release(&key);
}

void tpi_report_hatchet(const tpi_profile *profile, const tpi_functions *untimed, tpi_text *out) {
    json_t *kinds = json_array(), *nodes = json_array(), *data = json_array();
    for (size_t i = 0; i < TPI_COUNT(columns); i++)
        tpi_json_add(&kinds, NULL, json_pack("{sb}", "is_value", i > 0));
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        double weight = untimed ? weight_of(profile, timer) : 0;
        tpi_json_add(&nodes, NULL, node_of(timer->name, timer->parent));
        tpi_json_add(&data, NULL,
                     row_of(profile, i, weight * tpi_functions_seconds(&timer->functions)));
    }
    for (size_t i = 0; untimed && i < profile->timer_count; i++)
        add_leaves(&nodes, &data, &profile->timers[i].functions, i,
                   weight_of(profile, &profile->timers[i]));
    if (untimed)
        add_leaves(&nodes, &data, untimed, TPI_NONE, 1);
    json_t *root = json_pack("{sosososo}", "columns", tpi_json_strings(columns, TPI_COUNT(columns)),
                             "column_metadata", kinds, "nodes", nodes, "data", data);
    add_metadata(&root, profile);
    tpi_json_put(out, root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    tpi_put(out, "\n");
}
