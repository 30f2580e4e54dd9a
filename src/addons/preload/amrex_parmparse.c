#include "addons/preload/amrex_parmparse.h"

#include "addons/preload/amrex_cxx.h"
#include "tinyprof/params.h"

#include <stdlib.h>
#include <string.h>

/* dumpTable, unlike a query, leaves a key unused. It writes each definition, the last one last, as
 *     key(nvals = 2)  :: [a, b]
 * and a value may hold anything, a new line too. */
#define COUNT_MARK "(nvals = "
#define LIST_MARK ")  :: ["
#define SEPARATOR ", "

typedef struct dumped_definition {
    char *key, *list;
    size_t key_bytes, count;
} dumped_definition;

static bool starts_definition(char *line, dumped_definition *found) {
    char *mark = memmem(line, strcspn(line, "\n"), COUNT_MARK, strlen(COUNT_MARK)), *rest = NULL;
    size_t count = mark ? strtoul(mark + strlen(COUNT_MARK), &rest, 10) : 0;
    if (!mark || strncmp(rest, LIST_MARK, strlen(LIST_MARK)) != 0)
        return false;
    *found = (dumped_definition){line, rest + strlen(LIST_MARK), (size_t)(mark - line), count};
    return true;
}

/* Terminates the key and the list of `this`. Gives the next definition, whose key is NULL if none.
 */
static dumped_definition cut_out(const dumped_definition *this) {
    dumped_definition next = {0};
    char *end = strstr(this->list, "]\n");
    while (end && end[2] && !starts_definition(end + 2, &next))
        end = strstr(end + 2, "]\n");
    if (end)
        *end = '\0';
    this->key[this->key_bytes] = '\0';
    return next;
}

static bool is_list_of(const char *list, const tp_definition *ours) {
    for (size_t i = 0; i < ours->count; i++) {
        size_t length = strlen(ours->values[i]);
        if (i && strncmp(list, SEPARATOR, strlen(SEPARATOR)) != 0)
            return false;
        list += i ? strlen(SEPARATOR) : 0;
        if (strncmp(list, ours->values[i], length) != 0)
            return false;
        list += length;
    }
    return !*list;
}

/* Where values hold the separator, only our own reading of the inputs can say where they part. */
static void visit_values(const dumped_definition *this, bool is_used,
                         tp_private_amrex_visitor visit) {
    const tp_definition *ours = tp_params_definition(tp_params_global(), this->key);
    if (ours && ours->count == this->count && is_list_of(this->list, ours)) {
        visit(this->key, ours->values, ours->count, is_used);
        return;
    }
    const char **values = calloc(this->count + 1, sizeof *values);
    size_t count = 0;
    for (char *at = this->list; values && at && count < this->count;) {
        values[count++] = at;
        at = count < this->count ? strstr(at, SEPARATOR) : NULL;
        if (at) {
            *at = '\0';
            at += strlen(SEPARATOR);
        }
    }
    if (values)
        visit(this->key, values, count, is_used);
    free((void *)values);
}

/* Each of the lines is "key = values". */
static bool is_among(const tpi_cxx_strings *lines, const dumped_definition *this) {
    for (const tpi_cxx_string *line = lines->begin; line != lines->end; line++)
        if (strncmp(line->text, this->key, this->key_bytes) == 0 &&
            strncmp(line->text + this->key_bytes, " =", 2) == 0)
            return true;
    return false;
}

static void dump(const tpi_amrex *amrex, void *stream) {
    TPI_AMREX_CALL(amrex, dump_table, void, void *, bool)(stream, false);
}

void tpi_parmparse_each(const tpi_amrex *amrex, tp_private_amrex_visitor visit) {
    tpi_cxx_string any_prefix = {.text = any_prefix.local};
    tpi_cxx_strings unused =
        TPI_AMREX_CALL(amrex, unused_inputs, tpi_cxx_strings, void *)(&any_prefix);
    char *text = tpi_cxx_printed(amrex, dump);
    dumped_definition next = {0};
    if (text)
        starts_definition(text, &next);
    while (next.key) {
        dumped_definition this = next;
        next = cut_out(&this);
        if (next.key_bytes != this.key_bytes || !next.key ||
            memcmp(next.key, this.key, this.key_bytes) != 0)
            visit_values(&this, !is_among(&unused, &this), visit);
    }
    free(text);
    tpi_cxx_release_strings(amrex, &unused);
}

/* With no prefixes it holds no memory, and so needs no destructor. */
static void make_parmparse(const tpi_amrex *amrex, tpi_cxx_object *all) {
    tpi_cxx_string prefix = {.text = prefix.local}, parser_prefix = {.text = parser_prefix.local};
    TPI_AMREX_CALL(amrex, make_parmparse, void, void *, void *, void *)
    (all, &prefix, &parser_prefix);
}

void tpi_parmparse_use(const tpi_amrex *amrex, const char *key) {
    tpi_cxx_object all;
    tpi_cxx_view view = {strlen(key), key};
    make_parmparse(amrex, &all);
    if (amrex->contains_view)
        TPI_AMREX_CALL(amrex, contains_view, bool, void *, tpi_cxx_view)(&all, view);
    else
        TPI_AMREX_CALL(amrex, contains_text, bool, void *, const char *)(&all, key);
}

void tpi_parmparse_set(const tpi_amrex *amrex, const char *key, const char *const *values,
                       size_t count) {
    tpi_cxx_string *strings = calloc(count + 1, sizeof *strings);
    if (!strings)
        return;
    for (size_t i = 0; i < count; i++)
        strings[i] = (tpi_cxx_string){values[i], strlen(values[i]), .capacity = strlen(values[i])};
    tpi_cxx_strings list = {strings, strings + count, strings + count};
    tpi_cxx_object all;
    tpi_cxx_view view = {strlen(key), key};
    make_parmparse(amrex, &all);
    if (amrex->add_view)
        TPI_AMREX_CALL(amrex, add_view, void, void *, tpi_cxx_view, void *)(&all, view, &list);
    else
        TPI_AMREX_CALL(amrex, add_text, void, void *, const char *, void *)(&all, key, &list);
    free(strings);
}
