/* A comparison as JSON. The HTML page of a diff is drawn from this too. */
#include "base/escape.h"
#include "command/diff/diff.h"

#include <math.h>

static const char *const side_keys[TPI_SIDES] = {"before", "after"};

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void put_figure(tpi_text *out, const char *key, bool known, double value) {
    if (known && isfinite(value))
        tpi_printf(out, "\"%s\":%.15g", key, value);
    else
        tpi_printf(out, "\"%s\":null", key);
}

static void put_string(tpi_text *out, const char *key, const char *value) {
    tpi_printf(out, "\"%s\":", key);
    if (value)
        tpi_put_json(out, value);
    else
        tpi_put(out, "null");
}

static void put_strings(tpi_text *out, const char *key, const char *const *strings, size_t count) {
    tpi_printf(out, "\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        tpi_put(out, i ? "," : "");
        tpi_put_json(out, strings[i]);
    }
    tpi_put(out, "]");
}

static void put_path(tpi_text *out, const tpi_comparison *c, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    put_strings(out, "path", names, tpi_comparison_path(c, timer, names));
}

static void put_run(tpi_text *out, const tpi_comparison *c, int side) {
    const tpi_meta *meta = &c->options.runs[side]->meta;
    tpi_printf(out, "\"%s\":{", side_keys[side]);
    put_string(out, "file", c->options.names[side]);
    tpi_printf(out,
               ",\"from_log\":%s,\"seconds\":%.15g,\"ranks\":%llu,\"threads\":%llu,\"steps\":%llu,"
               "\"complete\":%s,",
               truth(meta->from_log), meta->seconds.max, (unsigned long long)meta->ranks,
               (unsigned long long)meta->threads, (unsigned long long)meta->steps,
               truth(meta->complete));
    put_string(out, "ended_by", meta->ended_by);
    tpi_put(out, "},\n");
}

static void put_timing(tpi_text *out, const tpi_timing *timing, uint64_t steps) {
    if (!timing->present) {
        tpi_put(out, "null");
        return;
    }
    tpi_printf(out, "{\"calls\":%llu,\"inclusive\":%.15g,\"exclusive\":%.15g,",
               (unsigned long long)timing->calls, timing->inclusive, timing->exclusive);
    put_figure(out, "per_call", timing->calls > 0, timing->per_call);
    tpi_put(out, ",");
    put_figure(out, "per_step", steps > 0, steps ? timing->inclusive / (double)steps : 0);
    tpi_put(out, "}");
}

static const char *status_of(bool before, bool after) {
    return !before ? "appeared" : !after ? "went" : "both";
}

static void put_change(tpi_text *out, const tpi_comparison *c, const tpi_timer_change *timer) {
    const tpi_timing *before = &timer->sides[TPI_BEFORE], *after = &timer->sides[TPI_AFTER];
    put_string(out, "name", timer->name);
    tpi_printf(out, ",\"status\":\"%s\",", status_of(before->present, after->present));
    for (int side = 0; side < TPI_SIDES; side++) {
        tpi_printf(out, "\"%s\":", side_keys[side]);
        put_timing(out, &timer->sides[side], c->options.runs[side]->meta.steps);
        tpi_put(out, ",");
    }
    bool known = after->present && before->inclusive > 0;
    put_figure(out, "percent", known, known ? (after->inclusive / before->inclusive - 1) * 100 : 0);
    tpi_printf(out, ",\"expected\":%.15g,\"fails\":%s", timer->expected, truth(timer->fails));
    if (timer->maybe_in_other)
        tpi_put(out, ",\"maybe_in_other\":true");
}

static void put_timers(tpi_text *out, const tpi_comparison *c) {
    tpi_put(out, "\"total\":{");
    put_change(out, c, &c->total);
    tpi_put(out, "},\n\"timers\":[");
    for (size_t i = 0; i < c->timer_count; i++) {
        tpi_put(out, i ? ",\n {" : "\n {");
        put_path(out, c, c->ranking[i]);
        tpi_put(out, ",");
        put_change(out, c, &c->timers[c->ranking[i]]);
        tpi_put(out, "}");
    }
    tpi_put(out, "],\n");
}

static void put_memory(tpi_text *out, const tpi_comparison *c) {
    tpi_put(out, "\"memory\":[");
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *row = &c->memory[i];
        tpi_put(out, i ? ",\n {" : "\n {");
        put_string(out, "arena", row->arena);
        tpi_put(out, ",");
        if (row->timer != TPI_NONE)
            put_path(out, c, row->timer);
        else
            put_strings(out, "path", &row->name, row->name ? 1 : 0);
        for (int side = 0; side < TPI_SIDES; side++) {
            tpi_put(out, ",");
            put_figure(out, side_keys[side], row->present[side], row->peak_bytes[side]);
        }
        tpi_put(out, "}");
    }
    tpi_put(out, "],\n");
}

static void put_settings(tpi_text *out, const char *key, const tpi_setting_changes *changes) {
    tpi_printf(out, "\"%s\":[", key);
    for (size_t i = 0; i < changes->count; i++) {
        tpi_put(out, i ? ",\n {" : "\n {");
        put_string(out, "key", changes->rows[i].key);
        for (int side = 0; side < TPI_SIDES; side++) {
            const tpi_param *param = changes->rows[i].sides[side];
            tpi_put(out, ",");
            if (param)
                put_strings(out, side_keys[side], param->values, param->value_count);
            else
                put_string(out, side_keys[side], NULL);
        }
        tpi_put(out, "}");
    }
    tpi_put(out, "],\n");
}

static void put_gate(tpi_text *out, const tpi_comparison *c) {
    if (!c->options.gate) {
        tpi_put(out, "\"gate\":null");
        return;
    }
    tpi_printf(out, "\"gate\":{\"fail_over\":%.15g,\"floor\":%.15g,\"failures\":%zu,\"passed\":%s}",
               c->options.fail_over, c->options.floor_seconds, c->failures, truth(!c->failures));
}

bool tpi_report_diff_json(const tpi_comparison *comparison, tpi_text *out) {
    const tpi_comparison *c = comparison;
    tpi_printf(out, "{\"format\":\"tinyprof-diff\",\"version\":1,\"by\":\"%s\",",
               c->options.by_name ? "name" : "path");
    put_string(out, "subtree", c->options.subtree);
    tpi_printf(out, ",\"allows_for_steps\":%s,\n", truth(c->allows_for_steps));
    for (int side = 0; side < TPI_SIDES; side++)
        put_run(out, c, side);
    put_strings(out, "warnings", c->warnings, c->warning_count);
    tpi_put(out, ",\n");
    put_timers(out, c);
    put_memory(out, c);
    if (c->knows_params)
        put_settings(out, "params", &c->params);
    else
        tpi_put(out, "\"params\":null,\n");
    put_settings(out, "labels", &c->labels);
    put_gate(out, c);
    tpi_put(out, "}\n");
    return !out->failed;
}
