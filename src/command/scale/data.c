/* A study as CSV and as JSON, with every row. */
#include "command/export/cell.h"
#include "command/export/json.h"
#include "command/scale/study.h"

static const char *const sheet_keys[] = {"exclusive", "inclusive", "functions"};

static void put_figure(tpi_text *out, double figure) {
    if (figure >= 0)
        tpi_printf(out, "%.9g", figure);
    tpi_put(out, ",");
}

static void put_scaling(tpi_text *out, const char *kind, const char *name,
                        const tpi_study_size *size, const tpi_scaling *figures) {
    tpi_csv_put(out, kind);
    tpi_csv_put_name(out, name);
    tpi_printf(out, "%llu,%llu,%zu,", (unsigned long long)size->ranks,
               (unsigned long long)size->threads, size->run_count);
    put_figure(out, figures->seconds);
    put_figure(out, figures->calls);
    put_figure(out, figures->speedup);
    put_figure(out, figures->efficiency);
    if (figures->seconds >= 0)
        tpi_printf(out, "%.9g", figures->lost);
    tpi_printf(out, ",%s,", figures->is_estimate ? "true" : "false");
}

static void put_size(tpi_text *out, const tpi_study_size *size) {
    const tpi_study_run *run = size->middle[0];
    put_scaling(out, "run", run->file, size, &size->whole);
    put_figure(out, run->steps ? (double)run->steps : TPI_ABSENT);
    put_figure(out, size->least_seconds);
    put_figure(out, size->most_seconds);
    put_figure(out, size->load_balance);
    put_figure(out, size->communication);
    put_figure(out, size->peak_bytes);
    tpi_put(out, size->is_incomplete ? "false\n" : "true\n");
}

void tpi_study_csv(const tpi_study *study, tpi_text *out) {
    tpi_put(out, "kind,name,ranks,threads,runs,seconds,calls,speedup,efficiency_percent,"
                 "lost_seconds,estimated,steps,min_seconds,max_seconds,load_balance_percent,"
                 "communication_percent,peak_resident_bytes,complete\n");
    for (size_t i = 0; i < study->size_count; i++)
        put_size(out, &study->sizes[i]);
    for (int kind = 0; kind < TPI_STUDY_SHEETS; kind++) {
        for (size_t row = 0; row < study->sheets[kind].count; row++) {
            const tpi_study_row *line = &study->sheets[kind].rows[row];
            for (size_t i = 0; i < study->size_count; i++) {
                put_scaling(out, sheet_keys[kind], line->name, &study->sizes[i], &line->at[i]);
                tpi_put(out, ",,,,,,\n");
            }
        }
    }
}

static json_t *figure_as_json(double figure) {
    return figure < 0 ? json_null() : json_real(figure);
}

static json_t *count_as_json(uint64_t count) {
    return count ? json_integer((json_int_t)count) : json_null();
}

static json_t *place_as_json(size_t size) {
    return size == TPI_NONE ? json_null() : json_integer((json_int_t)size);
}

static json_t *scaling_as_json(const tpi_scaling *figures) {
    return json_pack("{so so so so so sb}", "seconds", figure_as_json(figures->seconds), "calls",
                     figure_as_json(figures->calls), "speedup", figure_as_json(figures->speedup),
                     "efficiency_percent", figure_as_json(figures->efficiency), "lost_seconds",
                     figures->seconds < 0 ? json_null() : json_real(figures->lost), "estimated",
                     figures->is_estimate);
}

static json_t *size_as_json(const tpi_study *study, const tpi_study_size *size) {
    json_t *runs = json_array(), *all = scaling_as_json(&size->whole);
    for (const tpi_study_run *run = size->runs; run < size->runs + size->run_count; run++)
        tpi_json_add(&runs, NULL,
                     json_pack("{so so sf}", "file", tpi_json_string(run->file), "steps",
                               count_as_json(run->steps), "seconds", run->seconds));
    tpi_json_add(&all, "label", json_string(size->label));
    tpi_json_add(&all, "words", json_string(size->words));
    tpi_json_add(&all, "ranks", count_as_json(size->ranks));
    tpi_json_add(&all, "threads", count_as_json(size->threads));
    tpi_json_add(&all, "workers", json_real(size->workers));
    tpi_json_add(&all, "steps", count_as_json(size->middle[0]->steps));
    tpi_json_add(&all, "ideal_speedup", json_real(size->ideal_speedup));
    tpi_json_add(&all, "ideal_seconds", json_real(size->ideal_share * study->sizes->whole.seconds));
    tpi_json_add(&all, "min_seconds", json_real(size->least_seconds));
    tpi_json_add(&all, "max_seconds", json_real(size->most_seconds));
    tpi_json_add(&all, "load_balance_percent", figure_as_json(size->load_balance));
    tpi_json_add(&all, "communication_percent", figure_as_json(size->communication));
    tpi_json_add(&all, "peak_resident_bytes", figure_as_json(size->peak_bytes));
    tpi_json_add(&all, "complete", json_boolean(!size->is_incomplete));
    tpi_json_add(&all, "runs", runs);
    return all;
}

static json_t *sheet_as_json(const tpi_study *study, const tpi_study_sheet *sheet) {
    json_t *rows = json_array();
    for (const tpi_study_row *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        json_t *at = json_array();
        for (size_t i = 0; i < study->size_count; i++)
            tpi_json_add(&at, NULL, scaling_as_json(&row->at[i]));
        tpi_json_add(&rows, NULL,
                     json_pack("{so so sb so}", "name", tpi_json_string(row->name), "poor_from",
                               place_as_json(row->poor_from), "matters", row->matters, "at", at));
    }
    return rows;
}

void tpi_study_json(const tpi_study *study, tpi_text *out) {
    json_t *sizes = json_array();
    for (size_t i = 0; i < study->size_count; i++)
        tpi_json_add(&sizes, NULL, size_as_json(study, &study->sizes[i]));
    json_t *all = json_pack(
        "{ss si ss so so so sf so so}", "format", "tinyprof-scale", "version", 1, "scaling",
        study->is_weak ? "weak" : "strong", "steps", count_as_json(study->steps), "verdict",
        tpi_json_strings(study->verdict.lines, study->verdict.count), "warnings",
        tpi_json_strings(study->warnings.lines, study->warnings.count), "poor_percent",
        TPI_POOR_EFFICIENCY, "poor_from", place_as_json(study->poor_from), "sizes", sizes);
    for (int kind = 0; kind < TPI_STUDY_SHEETS; kind++)
        tpi_json_add(&all, sheet_keys[kind], sheet_as_json(study, &study->sheets[kind]));
    tpi_json_put(out, all, JSON_COMPACT);
    tpi_put(out, "\n");
}
