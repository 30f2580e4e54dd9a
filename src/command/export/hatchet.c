/* Caliper's split JSON: a list of nodes, and a table that has a row for each. */
#include "base/escape.h"
#include "command/export/export.h"
#include "command/export/json.h"
#include "core/analysis/singles.h"

/* Hatchet takes a column with "(inc)" in its name for inclusive. */
static const char *const columns[] = {"path",           "time",  "time (inc)", "min time (inc)",
                                      "max time (inc)", "calls", "error",      "error (inc)"};

/* Pandas reads null as not a number. */
static json_t *time_of(const tpi_profile *profile, const tpi_spread *spread, double seconds) {
    return spread->measured || !profile->meta.partial ? json_real(tpi_figure(seconds))
                                                      : json_null();
}

static json_t *row_of(const tpi_profile *profile, size_t row) {
    const tpi_timer *timer = &profile->timers[row];
    const tpi_spread *own = &timer->exclusive, *all = &timer->inclusive;
    return json_pack("[Ioooofff]", (json_int_t)row,
                     time_of(profile, own, tpi_mean_of_all(profile, timer, own)),
                     time_of(profile, all, tpi_mean_of_all(profile, timer, all)),
                     time_of(profile, all, all->min), time_of(profile, all, all->max),
                     (double)timer->calls / (double)profile->meta.ranks,
                     tpi_figure(timer->exclusive_error_seconds), tpi_figure(timer->error_seconds));
}

static json_t *node_of(const tpi_timer *timer) {
    json_t *node = json_pack("{soss}", "label", tpi_json_string(timer->name), "column", "path");
    if (timer->parent != TPI_NONE)
        tpi_json_add(&node, "parent", json_integer((json_int_t)timer->parent));
    return node;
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

void tpi_report_hatchet(const tpi_profile *profile, tpi_text *out) {
    json_t *kinds = json_array(), *nodes = json_array(), *data = json_array();
    for (size_t i = 0; i < TPI_COUNT(columns); i++)
        tpi_json_add(&kinds, NULL, json_pack("{sb}", "is_value", i > 0));
    for (size_t i = 0; i < profile->timer_count; i++) {
        tpi_json_add(&nodes, NULL, node_of(&profile->timers[i]));
        tpi_json_add(&data, NULL, row_of(profile, i));
    }
    json_t *root = json_pack("{sosososo}", "columns", tpi_json_strings(columns, TPI_COUNT(columns)),
                             "column_metadata", kinds, "nodes", nodes, "data", data);
    add_metadata(&root, profile);
    tpi_json_put(out, root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    tpi_put(out, "\n");
}
