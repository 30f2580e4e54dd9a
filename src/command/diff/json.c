/* A comparison as JSON. The HTML page of a diff is drawn from this too. */
#include "command/export/json.h"
#include "command/diff/diff.h"

/* A whole number, such as one of bytes, is written as one. */
static json_t *figure_json(double figure) {
    bool is_whole = figure < 1e15 && figure == (double)(json_int_t)figure;
    return figure < 0 ? json_null()
           : is_whole ? json_integer((json_int_t)figure)
                      : json_real(figure);
}

static json_t *percent(const tpi_change *change) {
    return change->factor < 0 ? json_null() : json_real((change->factor - 1) * 100);
}

/* These two give NULL for a field that is left out. */
static json_t *bound_json(const tpi_change *change, int side) {
    return change->errors[side] > 0 ? json_real(change->errors[side]) : NULL;
}

static json_t *if_true(bool value) {
    return value ? json_true() : NULL;
}

static json_t *change_json(const tpi_change *change) {
    return json_pack("{so so sf so so* so* so*}", "before", figure_json(change->sides[TPI_BEFORE]),
                     "after", figure_json(change->sides[TPI_AFTER]), "by", change->by, "percent",
                     percent(change), "before_error", bound_json(change, TPI_BEFORE), "after_error",
                     bound_json(change, TPI_AFTER), "within_bounds",
                     if_true(tpi_is_within_bounds(change)));
}

static json_t *path_json(const tpi_comparison *c, size_t timer) {
    size_t parent = c->timers[timer].parent;
    json_t *path = parent == TPI_NONE ? json_array() : path_json(c, parent);
    tpi_json_add(&path, NULL, tpi_json_string(c->timers[timer].name));
    return path;
}

static json_t *run_json(const tpi_comparison *c, int side) {
    const tpi_meta *meta = &c->options.runs[side]->meta;
    return json_pack("{so sb so sI sI sI sb so so* so*}", "file",
                     tpi_json_string(c->options.names[side]), "from_log", meta->from_log, "seconds",
                     meta->seconds.measured || !meta->partial ? json_real(meta->seconds.max)
                                                              : json_null(),
                     "ranks", (json_int_t)meta->ranks, "threads", (json_int_t)meta->threads,
                     "steps", (json_int_t)meta->steps, "complete", meta->complete, "ended_by",
                     tpi_json_string(meta->ended_by), "partial", if_true(meta->partial), "note",
                     *meta->note ? tpi_json_string(meta->note) : NULL);
}

static const char *key_of(int change) {
    static const char *const keys[TPI_CHANGES] = {
        [TPI_CHANGE_CALLS] = "calls", "per_call", "per_step", "expected", "surprise"};
    return change < TPI_METRIC_COUNT ? tpi_metrics[change].key : keys[change];
}

static json_t *side_json(const tpi_timer_change *timer, int side) {
    if (!timer->sides[side])
        return json_null();
    json_t *object =
        json_pack("{sI so* so*}", "calls", (json_int_t)timer->sides[side]->calls, "error_seconds",
                  bound_json(&timer->of[TPI_INCLUSIVE], side), "exclusive_error_seconds",
                  bound_json(&timer->of[TPI_EXCLUSIVE], side));
    for (int i = 0; i <= TPI_CHANGE_PER_STEP; i++)
        if (i != TPI_CHANGE_CALLS)
            tpi_json_add(&object, key_of(i), figure_json(timer->of[i].sides[side]));
    return object;
}

static json_t *timer_json(const tpi_timer_change *timer, json_t *path, bool for_page) {
    const char *status = !timer->sides[TPI_BEFORE]  ? "appeared"
                         : !timer->sides[TPI_AFTER] ? "went"
                                                    : "both";
    double expected = timer->of[TPI_CHANGE_EXPECTED].sides[TPI_BEFORE];
    json_t *object = json_pack(
        "{so* so ss so so so so sb so* so* so*}", "path", path, "name",
        tpi_json_string(timer->name), "status", status, "before", side_json(timer, TPI_BEFORE),
        "after", side_json(timer, TPI_AFTER), "percent", percent(&timer->of[TPI_INCLUSIVE]),
        "expected", expected < 0 ? json_null() : json_real(expected), "fails", timer->fails,
        "maybe_in_other", if_true(timer->maybe_in_other), "within_bounds",
        if_true(tpi_is_within_bounds(&timer->of[TPI_INCLUSIVE])), "exclusive_within_bounds",
        if_true(tpi_is_within_bounds(&timer->of[TPI_EXCLUSIVE])));
    json_t *changes = for_page ? json_object() : NULL;
    for (int i = 0; for_page && i < TPI_CHANGES; i++)
        tpi_json_add(&changes, key_of(i), change_json(&timer->of[i]));
    if (for_page)
        tpi_json_add(&object, "changes", changes);
    return object;
}

static json_t *timers_json(const tpi_comparison *c, bool for_page) {
    const tpi_ranking *order = &c->rankings[TPI_RANK_ALL];
    json_t *list = json_array();
    for (size_t i = 0; i < order->count; i++) {
        size_t row = order->rows[i];
        json_t *path = path_json(c, row);
        tpi_json_add(&list, NULL, path ? timer_json(&c->timers[row], path, for_page) : NULL);
    }
    return list;
}

static json_t *memory_json(const tpi_comparison *c, bool for_page) {
    json_t *list = json_array();
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *row = &c->memory[i];
        json_t *path = row->timer != TPI_NONE ? path_json(c, row->timer)
                                              : tpi_json_strings(&row->name, row->name ? 1 : 0);
        json_t *object = json_pack("{so so so so}", "arena", tpi_json_string(row->arena), "path",
                                   path, "before", figure_json(row->peak.sides[TPI_BEFORE]),
                                   "after", figure_json(row->peak.sides[TPI_AFTER]));
        if (for_page)
            tpi_json_add(&object, "peak", change_json(&row->peak));
        tpi_json_add(&list, NULL, object);
    }
    return list;
}

static json_t *values_json(const tpi_param *param) {
    return param ? tpi_json_strings(param->values, param->value_count) : json_null();
}

static json_t *settings_json(const tpi_setting_changes *changes) {
    json_t *list = json_array();
    for (size_t i = 0; i < changes->count; i++) {
        const tpi_setting_change *row = &changes->rows[i];
        tpi_json_add(&list, NULL,
                     json_pack("{so so so}", "key", tpi_json_string(row->key), "before",
                               values_json(row->sides[TPI_BEFORE]), "after",
                               values_json(row->sides[TPI_AFTER])));
    }
    return list;
}

static json_t *functions_json(const tpi_function_changes *changes, const char *key) {
    json_t *list = json_array();
    for (size_t i = 0; i < changes->count; i++) {
        const tpi_function_change *row = &changes->rows[i];
        tpi_json_add(&list, NULL,
                     json_pack("{so so so}", "name", tpi_json_string(row->name), "source",
                               tpi_json_string(*row->source ? row->source : NULL), key,
                               change_json(&row->change)));
    }
    return list;
}

static json_t *causes_json(const tpi_comparison *c) {
    static const char *const kinds[] = {"path", "name", "subtree", "untimed"};
    json_t *list = json_array();
    for (size_t i = 0; i < c->verdict.cause_count; i++) {
        const tpi_cause *cause = &c->verdict.causes[i];
        tpi_json_add(&list, NULL,
                     json_pack("{ss so so sI so so so}", "kind", kinds[cause->kind], "name",
                               tpi_json_string(cause->name), "path",
                               cause->timer == TPI_NONE ? json_array() : path_json(c, cause->timer),
                               "timers", (json_int_t)cause->timers, "seconds",
                               change_json(&cause->seconds), "remark",
                               tpi_json_string(cause->remark), "functions",
                               functions_json(&cause->functions, "seconds")));
    }
    return list;
}

static json_t *finding_json(const tpi_finding *finding) {
    return !finding ? json_null()
                    : json_pack("{so so}", "text", tpi_json_string(finding->text), "seconds",
                                finding->seconds > 0 ? json_real(finding->seconds) : json_null());
}

static json_t *findings_json(const tpi_comparison *c) {
    json_t *list = json_array();
    for (size_t i = 0; i < c->verdict.finding_count; i++) {
        const tpi_finding_change *row = &c->verdict.findings[i];
        const tpi_finding *before = row->sides[TPI_BEFORE], *after = row->sides[TPI_AFTER];
        const char *status = !before ? "came" : !after ? "went" : "stayed";
        tpi_json_add(&list, NULL,
                     json_pack("{ss so so so so}", "status", status, "kind",
                               tpi_json_string(row->kind), "path",
                               row->timer == TPI_NONE ? json_array() : path_json(c, row->timer),
                               "before", finding_json(before), "after", finding_json(after)));
    }
    return list;
}

static json_t *verdict_json(const tpi_comparison *c) {
    static const char *const outcomes[] = {"same", "slower", "faster", "unknown"};
    const tpi_diff_verdict *verdict = &c->verdict;
    return json_pack("{ss so so so so so sf so}", "outcome", outcomes[verdict->outcome], "headline",
                     tpi_json_string(verdict->headline), "caution",
                     tpi_json_string(*verdict->caution ? verdict->caution : NULL), "memory",
                     tpi_json_string(*verdict->memory ? verdict->memory : NULL), "seconds",
                     change_json(&verdict->seconds), "causes", causes_json(c), "rest_seconds",
                     verdict->rest_seconds, "findings",
                     verdict->knows_findings ? findings_json(c) : json_null());
}

void tpi_report_diff_json(const tpi_comparison *c, bool for_page, tpi_text *out) {
    const tpi_compare_options *options = &c->options;
    json_t *root =
        json_pack("{ss si ss so sb}", "format", "tinyprof-diff", "version", 1, "by",
                  options->by_name ? "name" : "path", "subtree", tpi_json_string(options->subtree),
                  "allows_for_steps", c->allows_for_steps);
    tpi_json_add(&root, "verdict", verdict_json(c));
    tpi_json_add(&root, "before", run_json(c, TPI_BEFORE));
    tpi_json_add(&root, "after", run_json(c, TPI_AFTER));
    tpi_json_add(&root, "warnings", tpi_json_strings(c->warnings, c->warning_count));
    if (c->largest_bound > 0)
        tpi_json_add(&root, "largest_error_seconds", json_real(c->largest_bound));
    tpi_json_add(&root, "total", timer_json(&c->total, NULL, for_page));
    tpi_json_add(&root, "timers", timers_json(c, for_page));
    tpi_json_add(&root, "memory", memory_json(c, for_page));
    tpi_json_add(&root, "functions", functions_json(&c->functions, "seconds"));
    tpi_json_add(&root, "callers", functions_json(&c->callers, "at_peak_bytes"));
    tpi_json_add(&root, "params", c->knows_params ? settings_json(&c->params) : json_null());
    tpi_json_add(&root, "labels", settings_json(&c->labels));
    tpi_json_add(&root, "gate",
                 !options->gate ? json_null()
                                : json_pack("{sf sf sI sb}", "fail_over", options->fail_over,
                                            "floor", options->floor_seconds, "failures",
                                            (json_int_t)c->failures, "passed", !c->failures));
    tpi_json_put(out, root, for_page ? JSON_COMPACT : JSON_INDENT(1));
    tpi_put(out, "\n");
}
