#include "command/html/functions.h"

#include "base/escape.h"
#include "command/html/sheet.h"
#include "core/analysis/functions.h"

/* Under a timer, functions with less of the run's CPU time than this share a row that unfolds. */
#define SMALL_SHARE 0.005

/* Its samples are of CPU time on all threads, and may add up to more than its exclusive time. */
typedef struct fitting {
    const tpi_analysis *analysis;
    double scale; /* that makes them fit; 0 for the run's own list */
} fitting;

static void put_function(tpi_text *out, const tpi_line *line, const tpi_function *function,
                         fitting fit) {
    double seconds = line->of[TPI_COL_MEAN];
    tpi_put(out, out->length && out->data[out->length - 1] != '[' ? ",{\"name\":" : "{\"name\":");
    tpi_put_json(out, line->name);
    const char *kind = !function                        ? "sum"
                       : function->is_waiting           ? "waiting"
                       : tpi_function_is_code(function) ? "function"
                                                        : "sum";
    tpi_printf(out, ",\"depth\":%zu,\"source\":-1,\"sampled\":\"%s\"", line->indent.depth, kind);
    if (function && (*function->source || *function->module)) {
        tpi_put(out, ",\"place\":");
        tpi_put_json(out, *function->source ? function->source : function->module);
    }
    tpi_put_figure(out, "cpu", seconds);
    tpi_put_figure(out, "cpu_share", line->of[TPI_COL_SHARE]);
    if (fit.scale > 0) {
        tpi_put(out, ",\"estimates\":[\"mean\"]");
        tpi_put_figure(out, "mean", seconds * fit.scale);
        tpi_put_figure(out, "share", tpi_share_of_run(fit.analysis, seconds * fit.scale));
    }
    tpi_put(out, "}");
}

static const tpi_function *function_of(const tpi_functions *list, const tpi_line *line) {
    return line->source == TPI_NONE ? NULL : &list->rows[line->source];
}

static bool is_small(const tpi_functions *list, const tpi_line *line, double least) {
    const tpi_function *function = function_of(list, line);
    return line->of[TPI_COL_MEAN] < least && (!function || tpi_function_is_code(function));
}

/* Those below `least` seconds go last, under their sum. */
static void put_list(tpi_text *out, tpi_analysis *a, const tpi_functions *list, double least,
                     fitting fit) {
    tpi_sheet sheet = tpi_analyse_functions(a, list, 0);
    tpi_line sum = {.name = "(smaller functions)"};
    for (size_t i = 0; i < sheet.count; i++) {
        if (!is_small(list, &sheet.lines[i], least))
            continue;
        sum.folded++;
        sum.of[TPI_COL_MEAN] += sheet.lines[i].of[TPI_COL_MEAN];
        sum.of[TPI_COL_SHARE] += sheet.lines[i].of[TPI_COL_SHARE];
    }
    tpi_put(out, "[");
    for (size_t depth = 0; depth <= (sum.folded > 1); depth++) {
        if (depth)
            put_function(out, &sum, NULL, fit);
        for (size_t i = 0; i < sheet.count; i++) {
            tpi_line *line = &sheet.lines[i];
            line->indent.depth = sum.folded > 1 && is_small(list, line, least);
            if (line->indent.depth == depth)
                put_function(out, line, function_of(list, line), fit);
        }
    }
    tpi_put(out, "]");
}

void tpi_put_functions(tpi_text *out, tpi_analysis *a, const tpi_sheet *timers) {
    tpi_put(out, ",\"functions\":");
    put_list(out, a, &a->whole->functions, 0, (fitting){a, 0});
    double least = SMALL_SHARE * tpi_functions_seconds(&a->whole->functions);
    tpi_put(out, ",\"leaves\":{");
    for (size_t i = 0, written = 0; i < timers->count; i++) {
        const tpi_line *line = &timers->lines[i];
        tpi_functions list = line->source == TPI_NONE ? tpi_functions_untimed(&a->pool, a->whole)
                                                      : a->part.timers[line->source].functions;
        double seconds = tpi_functions_seconds(&list);
        if (seconds <= 0)
            continue;
        double scale = tpi_functions_fit(&list, tpi_figure(line->of[TPI_COL_EXCLUSIVE]));
        tpi_printf(out, "%s\"%lld\":", written++ ? "," : "", (long long)line->source);
        put_list(out, a, &list, least, (fitting){a, scale});
    }
    tpi_put(out, "}");
}
