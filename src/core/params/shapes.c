/* Values with a shape of their own: sizes with units, and tables. */
#include "core/params/characters.h"
#include "core/params/evaluate.h"

#include <math.h>

#define SIZE_TYPE "a size (use bytes, or a unit as in 512MiB or 2GB)"

/* 0 if the `length` bytes at `at` are not a unit. As in Slurm, K alone is 1024. */
static double unit_bytes(const char *at, size_t length) {
    static const char letters[] = "kmgtp";
    if (tpi_spells(at, length, "b"))
        return 1;
    const char *letter = length ? strchr(letters, at[0] | 0x20) : NULL;
    bool decimal = letter && tpi_spells(at + 1, length - 1, "b");
    if (!letter || !(decimal || length == 1 || tpi_spells(at + 1, length - 1, "ib")))
        return 0;
    return pow(decimal ? 1000 : 1024, (double)(letter - letters + 1));
}

/* Takes a unit off the end of `text`, and gives its size; 1 if there is none. */
static double cut_unit(tpi_text *text) {
    size_t start = text->length;
    while (start && tpi_is_letter(text->data[start - 1]))
        start--;
    /* In n2k the letter belongs to a name; in 2k and n k it is a unit. */
    size_t word = start;
    while (word && (tpi_is_digit(text->data[word - 1]) || text->data[word - 1] == '.'))
        word--;
    bool in_name =
        word && (tpi_is_letter(text->data[word - 1]) || text->data[word - 1] == '_') &&
        !(word > 1 && (text->data[word - 1] | 0x20) == 'e' && tpi_is_digit(text->data[word - 2]));
    size_t end = start;
    while (end && text->data[end - 1] == ' ')
        end--;
    if (!end || in_name || strchr("+-*/^(", text->data[end - 1]))
        return 1;
    double unit = unit_bytes(text->data + start, text->length - start);
    if (unit > 0)
        tpi_text_cut(text, end);
    return unit > 0 ? unit : 1;
}

static tp_status read_size(const tp_params *params, tpi_key *entry, size_t *out) {
    tpi_text *text = tpi_emptied(&params->table->results);
    for (size_t i = 0; i < entry->last->shown.count; i++)
        tpi_printf(text, "%s%s", i ? " " : "", entry->last->values[i]);
    if (text->failed)
        return tpi_no_memory();
    double unit = cut_unit(text);
    tpi_question question = {params, entry, TPI_SCALAR, false, SIZE_TYPE, tpi_text_string(text)};
    tpi_number value = {0};
    /* A double cannot hold every 64-bit count of bytes. */
    if (unit == 1 && tpi_read_literal(question.text, true, &value) && !value.fault &&
        value.integer >= 0 && (uint64_t)value.integer <= SIZE_MAX &&
        tpi_is_digit(question.text[0])) {
        *out = (size_t)value.integer;
        return TP_OK;
    }
    if (tpi_truth(question.text, text->length) >= 0 && text->length > 1)
        return tpi_wrong_type(&question, "");
    tp_status status = tpi_evaluate(&question, &value);
    if (status != TP_OK)
        return status;
    double bytes = round(value.real * unit);
    if (!(value.real >= 0 && bytes < (double)SIZE_MAX))
        return tpi_wrong_type(&question, value.real < 0 ? "it is negative" : "it is out of range");
    *out = (size_t)bytes;
    return TP_OK;
}

tp_status tpi_params_bytes(tp_params *params, const char *key, size_t *out) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, out, &status);
    if (!entry)
        return status;
    tpi_host_state host;
    tpi_numbers_begin(&host);
    status = read_size(params, entry, out);
    tpi_numbers_end(&host);
    return tpi_keyset_leave(params, status);
}

typedef struct grid {
    tpi_question question;
    const char *at;
    char opener, closer;
    size_t rows, columns;
} grid;

static tp_status not_a_table(const grid *g) {
    return TPI_REJECT(g->question.entry, "is not a table, such as {{1,2},{3,4}}");
}

/* Appends the cell's value to the set's results. */
static tp_status read_cell(grid *g) {
    tpi_keyset *table = g->question.view->table;
    const char *start = g->at;
    for (long depth = 0; *g->at && *g->at != g->closer && (*g->at != ',' || depth > 0); g->at++)
        depth += (*g->at == '(') - (*g->at == ')');
    tpi_text *cell = tpi_emptied(&table->expression);
    tpi_put_bytes(cell, start, (size_t)(g->at - start));
    g->question.text = tpi_text_string(cell);
    tpi_number value = {0};
    tp_status status = cell->failed ? tpi_no_memory() : tpi_evaluate(&g->question, &value);
    tpi_put_bytes(&table->results, (const char *)&value.real, sizeof value.real);
    return table->results.failed ? tpi_no_memory() : status;
}

static tp_status read_row(grid *g) {
    size_t cells = 0;
    for (g->at++; *g->at && *g->at != g->closer; g->at += *g->at == ',', cells++) {
        tp_status status = read_cell(g);
        if (status != TP_OK)
            return status;
    }
    if (!*g->at)
        return not_a_table(g);
    g->at++;
    if (g->rows++ && cells != g->columns)
        return TPI_REJECT(g->question.entry, "has %zu values in row %zu, but %zu in the first",
                          cells, g->rows, g->columns);
    g->columns = cells;
    return TP_OK;
}

static tp_status read_grid(grid *g) {
    const tpi_definition *definition = g->question.entry->last;
    g->at = definition->array              ? definition->array->text
            : definition->shown.count == 1 ? definition->values[0]
                                           : "";
    g->opener = *g->at;
    g->closer = g->opener == '[' ? ']' : '}';
    if (g->opener != '[' && g->opener != '{')
        return not_a_table(g);
    for (g->at++; *g->at == g->opener; g->at += *g->at == ',') {
        tp_status status = read_row(g);
        if (status != TP_OK)
            return status;
    }
    return g->at[0] == g->closer && !g->at[1] ? TP_OK : not_a_table(g);
}

tp_status tp_params_double_table(tp_params *params, const char *key, double *out, size_t capacity,
                                 size_t *rows, size_t *columns) {
    tp_status status = TP_OK;
    tpi_key *entry = tpi_key_enter(params, key, rows && columns, &status);
    if (!entry)
        return status;
    grid g = {.question = {params, entry, TPI_SCALAR, false, "a table of numbers", NULL}};
    const tpi_text *cells = tpi_emptied(&params->table->results);
    tpi_host_state host;
    tpi_numbers_begin(&host);
    status = read_grid(&g);
    tpi_numbers_end(&host);
    if (status == TP_OK && out && g.rows * g.columns > capacity)
        status = TPI_REJECT(entry, "has %zu values, but must have at most %zu", g.rows * g.columns,
                            capacity);
    if (status != TP_OK)
        return tpi_keyset_leave(params, status);
    if (out && cells->length)
        memcpy(out, cells->data, cells->length);
    *rows = g.rows;
    *columns = g.columns;
    return tpi_keyset_leave(params, TP_OK);
}
