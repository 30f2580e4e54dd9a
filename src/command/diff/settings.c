/* How the two runs were set up: parameters, labels, and what makes them hard to compare. */
#include "base/compiler.h"
#include "base/sort.h"
#include "base/text.h"
#include "command/diff/comparison.h"

#include <string.h>

typedef struct settings {
    const tpi_param *rows;
    size_t count;
} settings;

static const char *label_of(const tpi_profile *run, const char *key) {
    for (size_t i = 0; i < run->label_count; i++)
        if (strcmp(run->labels[i].key, key) == 0)
            return run->labels[i].value;
    return NULL;
}

bool tpi_knows_ranks(const tpi_profile *run) {
    return !run->meta.from_log || !label_of(run, TPI_LOG_RANKS_LABEL);
}

static bool same_values(const tpi_param *a, const tpi_param *b) {
    bool same = a && b && a->value_count == b->value_count;
    for (size_t i = 0; same && i < a->value_count; i++)
        same = strcmp(a->values[i], b->values[i]) == 0;
    return same;
}

static int by_key(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(((const tpi_setting_change *)a)->key, ((const tpi_setting_change *)b)->key);
}

static tpi_setting_changes differences(tpi_comparison *c, const settings sides[TPI_SIDES]) {
    tpi_setting_change *rows =
        TPI_NEW(&c->pool, tpi_setting_change, sides[TPI_BEFORE].count + sides[TPI_AFTER].count);
    tpi_index index = {0};
    size_t count = 0, kept = 0;
    for (int side = 0; rows && side < TPI_SIDES; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const tpi_param *param = &sides[side].rows[i];
            size_t row = tpi_compare_row(c, &index, 0, param->key, &count);
            if (row != TPI_NONE) {
                rows[row].key = param->key;
                rows[row].sides[side] = param;
            }
        }
    }
    tpi_index_release(&index);
    for (size_t i = 0; i < count; i++)
        if (!same_values(rows[i].sides[TPI_BEFORE], rows[i].sides[TPI_AFTER]))
            rows[kept++] = rows[i];
    tpi_sort(rows, kept, sizeof *rows, by_key, NULL);
    return (tpi_setting_changes){rows, kept};
}

static settings labels_of(tpi_comparison *c, const tpi_profile *run) {
    tpi_param *rows = TPI_NEW(&c->pool, tpi_param, run->label_count);
    size_t count = 0;
    for (size_t i = 0; rows && i < run->label_count; i++)
        if (!run->meta.from_log || strcmp(run->labels[i].key, TPI_LOG_RANKS_LABEL) != 0)
            rows[count++] = (tpi_param){
                .key = run->labels[i].key, .values = &run->labels[i].value, .value_count = 1};
    return (settings){rows, count};
}

/* Each describes one side; "" if that is unknown. */

static void put_ranks(tpi_text *text, const tpi_profile *run) {
    if (!tpi_knows_ranks(run))
        tpi_put(text, "several");
    else
        tpi_printf(text, "%llu", (unsigned long long)run->meta.ranks);
    if (run->meta.job_ranks > run->meta.ranks)
        tpi_printf(text, " of %llu", (unsigned long long)run->meta.job_ranks);
}

static void put_threads(tpi_text *text, const tpi_profile *run) {
    const char *stated = label_of(run, TPI_LOG_THREADS_LABEL);
    if (run->meta.from_log)
        tpi_put(text, stated ? stated : "");
    else if (run->meta.threads && run->meta.ranks)
        tpi_printf(text, "%g", (double)run->meta.threads / (double)run->meta.ranks);
}

static void put_completeness(tpi_text *text, const tpi_profile *run) {
    if (run->meta.partial) /* its note says more */
        return;
    tpi_put(text, run->meta.complete ? "complete" : "incomplete");
    if (!run->meta.complete && *run->meta.ended_by)
        tpi_printf(text, " (ended by %s)", run->meta.ended_by);
    tpi_put(text, run->meta.shortened ? ", shortened" : "");
}

static void warn_of_differences(tpi_comparison *c) {
    static const struct {
        const char *what;
        void (*put)(tpi_text *, const tpi_profile *);
    } aspects[] = {{"ranks differ", put_ranks},
                   {"threads per rank differ", put_threads},
                   {"completeness differs", put_completeness}};
    const tpi_profile *const *runs = c->options.runs;
    for (size_t i = 0; i < TPI_COUNT(aspects); i++) {
        char sides[TPI_SIDES][100], line[300];
        for (int side = 0; side < TPI_SIDES; side++) {
            tpi_text text = tpi_text_in(sides[side], sizeof sides[side]);
            aspects[i].put(&text, runs[side]);
        }
        if (*sides[TPI_BEFORE] && *sides[TPI_AFTER] &&
            strcmp(sides[TPI_BEFORE], sides[TPI_AFTER]) != 0)
            c->warnings[c->warning_count++] = tpi_pool_string(
                &c->pool, tpi_format(line, sizeof line, "%s: %s before, %s after", aspects[i].what,
                                     sides[TPI_BEFORE], sides[TPI_AFTER]));
    }
    if (!runs[TPI_BEFORE]->meta.complete && !runs[TPI_AFTER]->meta.complete && !tpi_has_excerpt(c))
        c->warnings[c->warning_count++] = "neither run is complete";
    if (!tpi_knows_ranks(runs[TPI_BEFORE]) || !tpi_knows_ranks(runs[TPI_AFTER]))
        c->warnings[c->warning_count++] =
            "a log does not say how many ranks it had, so calls are per rank";
}

static void pass_on_notes(tpi_comparison *c) {
    char line[1200];
    for (int side = 0; side < TPI_SIDES; side++) {
        const tpi_meta *meta = &c->options.runs[side]->meta;
        int length = (int)strnlen(meta->note, sizeof line);
        if (length)
            c->warnings[c->warning_count++] = tpi_pool_string(
                &c->pool,
                tpi_format(line, sizeof line, "%s: %.*s", side == TPI_BEFORE ? "before" : "after",
                           length - (meta->note[length - 1] == '.'), meta->note));
    }
    if (c->left_out)
        c->warnings[c->warning_count++] = tpi_pool_string(
            &c->pool, tpi_format(line, sizeof line, "%zu %s left out, since a partial log lacks %s",
                                 c->left_out, c->left_out == 1 ? "timer is" : "timers are",
                                 c->left_out == 1 ? "it" : "them"));
}

void tpi_compare_settings(tpi_comparison *c) {
    const tpi_profile *before = c->options.runs[TPI_BEFORE], *after = c->options.runs[TPI_AFTER];
    c->knows_params = !before->meta.from_log && !after->meta.from_log;
    if (c->knows_params)
        c->params = differences(c, (settings[]){{before->params, before->param_count},
                                                {after->params, after->param_count}});
    if (before->meta.from_log == after->meta.from_log && !tpi_has_excerpt(c))
        c->labels = differences(c, (settings[]){labels_of(c, before), labels_of(c, after)});
    warn_of_differences(c);
    pass_on_notes(c);
}
