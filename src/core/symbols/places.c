/* addons/symbols/main.c describes the questions and their answers. */
#include "core/symbols/places.h"

#include "base/errand.h"
#include "base/mappings.h"
#include "base/sort.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define HELPER "tinyprof-symbols"
enum { MOST_LINES = 1024 };

void tpi_places_begin(tpi_code_places *places, const tpi_profile *profile) {
    *places = (tpi_code_places){.profile = profile};
    for (size_t i = 0; i < profile->module_count; i++)
        places->scratch.failed |=
            tpi_index_add(&places->modules, 0, profile->modules[i].name, i) == TPI_NONE;
}

void tpi_places_end(tpi_code_places *places) {
    tpi_index_release(&places->by_text);
    tpi_index_release(&places->modules);
    tpi_pool_release(&places->scratch);
}

/* A call's place is where it returns to, which may be on the next line, or in the next function. */
static void locate(const tpi_code_places *places, char *text, bool is_call, tpi_code_place *place) {
    char *plus = strrchr(text, '+');
    *place = (tpi_code_place){.text = text, .function = text};
    if (!plus || strncmp(plus, "+0x", 3) != 0)
        return;
    *plus = '\0';
    size_t module = tpi_index_find(&places->modules, 0, text);
    *plus = '+';
    if (module != TPI_NONE)
        *place = (tpi_code_place){text, &places->profile->modules[module],
                                  .offset = tpi_hex_value(plus + 3) - is_call};
}

tpi_code_place *tpi_places_take(tpi_code_places *places, const char **stack, bool is_call) {
    char word[2 * NAME_MAX];
    const char *start = *stack, *next = strstr(start, TPI_CALLED_BY);
    size_t length = next ? (size_t)(next - start) : strlen(start);
    if (!*start)
        return NULL;
    *stack = start + length + (next ? strlen(TPI_CALLED_BY) : 0);
    tpi_format(word, sizeof word, "%.*s", (int)TPI_MIN(length, sizeof word), start);
    size_t row = tpi_index_find(&places->by_text, is_call, word);
    if (row != TPI_NONE)
        return places->rows[row];

    char *text = tpi_pool_string(&places->scratch, word);
    tpi_code_place *place = TPI_NEW(&places->scratch, tpi_code_place, 1);
    if (places->scratch.failed)
        return NULL;
    locate(places, text, is_call, place);
    TPI_APPEND(&places->scratch, places->rows, places->count, place);
    if (!places->scratch.failed)
        places->scratch.failed =
            tpi_index_add(&places->by_text, is_call, text, places->count - 1) == TPI_NONE;
    return places->scratch.failed ? NULL : place;
}

const char *tpi_place_file(const tpi_code_place *place) {
    const char *path = place->module ? place->module->path : "", *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_in(char path[PATH_MAX], const char *folder, size_t length, const char *more) {
    tpi_format(path, PATH_MAX, "%.*s%s/" HELPER, (int)length, folder, more);
    return *folder == '/' && access(path, X_OK) == 0;
}

/* In the bin beside the folder that this code came from, so that an install can be moved. A program
 * that links the archive has only the PATH, unless `tinyprof run` has loaded the shared library. */
static bool find_helper(tpi_pool *scratch, char path[PATH_MAX]) {
    tpi_mappings mappings = tpi_mappings_read(scratch);
    const tpi_mapping *own = tpi_mapping_at(&mappings, (uintptr_t)find_helper);
    if (getauxval(AT_SECURE))
        return false;
    for (const tpi_mapping *m = mappings.rows; m && m < mappings.rows + mappings.count; m++) {
        const char *slash = strrchr(m->path, '/');
        if (slash && (m == own || strstr(slash, "/libtinyprof.so")) &&
            is_in(path, m->path, (size_t)(slash - m->path), "/../bin"))
            return true;
    }
    const char *list = getenv("PATH");
    for (size_t length = 0; list && *list; list += length + (list[length] != '\0'))
        if (is_in(path, list, length = strcspn(list, ":"), ""))
            return true;
    return false;
}

static int heaviest_first(const void *left, const void *right, const void *unused) {
    const tpi_code_place *a = *(tpi_code_place *const *)left, *b = *(tpi_code_place *const *)right;
    (void)unused;
    return a->weight != b->weight ? (a->weight > b->weight ? -1 : 1) : strcmp(a->text, b->text);
}

static int by_module(const void *left, const void *right, const void *unused) {
    const tpi_code_place *a = *(tpi_code_place *const *)left, *b = *(tpi_code_place *const *)right;
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return heaviest_first(left, right, unused);
}

static void put_field(tpi_text *text, const char *field) {
    tpi_put_bytes(text, field, strlen(field) + 1);
}

static void put_question(tpi_text *text, tpi_code_place *const *asked, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!i || asked[i]->module != asked[i - 1]->module) {
            put_field(text, asked[i]->module->path);
            put_field(text, asked[i]->module->build_id);
        }
        tpi_printf(text, "%llx ", (unsigned long long)asked[i]->offset);
        if (i + 1 == count || asked[i]->module != asked[i + 1]->module)
            put_field(text, "");
    }
}

static void take_answers(tpi_pool *scratch, const tpi_text *answer, tpi_code_place *const *asked,
                         size_t count, bool are_lines) {
    for (size_t i = 0, at = 0; i < count && at < answer->length; i++) {
        const char *field = answer->data + at;
        at += strlen(field) + 1;
        if (*field && at <= answer->length)
            *(are_lines ? &asked[i]->line : &asked[i]->function) = tpi_pool_string(scratch, field);
    }
}

/* With `cpu_seconds` it asks for lines. */
static tpi_lookup ask(tpi_code_places *places, double patience, double cpu_seconds) {
    bool are_lines = cpu_seconds > 0;
    tpi_code_place **asked = TPI_NEW(&places->scratch, tpi_code_place *, places->count);
    size_t count = 0;
    for (size_t i = 0; asked && i < places->count; i++)
        if (places->rows[i]->module && (!are_lines || places->rows[i]->weight > 0))
            asked[count++] = places->rows[i];
    if (!count)
        return TPI_LOOKED_UP;
    char helper[PATH_MAX], program[32], started[24], budget[24];
    if (!find_helper(&places->scratch, helper))
        return TPI_NO_HELPER;
    if (are_lines && count > MOST_LINES) {
        tpi_sort(asked, count, sizeof *asked, heaviest_first, NULL);
        count = MOST_LINES;
    }
    tpi_sort(asked, count, sizeof *asked, by_module, NULL);

    const char *words[] = {
        helper,
        are_lines ? "lines" : "functions",
        tpi_format(program, sizeof program, "/proc/%d/exe", (int)getpid()),
        tpi_format(started, sizeof started, "%lld", (long long)places->profile->meta.start_time),
        tpi_format(budget, sizeof budget, "%f", cpu_seconds),
        NULL};
    tpi_text question = {0}, answer = {0};
    put_question(&question, asked, count);
    bool succeeded = tpi_errand_run(&(tpi_errand){words, &question, patience}, &answer);
    take_answers(&places->scratch, &answer, asked, count, are_lines);
    tpi_text_release(&question);
    tpi_text_release(&answer);
    return succeeded ? TPI_LOOKED_UP : TPI_HELPER_FAILED;
}

tpi_lookup tpi_places_find_functions(tpi_code_places *places, double patience) {
    return ask(places, patience, 0);
}

void tpi_places_find_lines(tpi_code_places *places, double patience, double cpu_seconds) {
    ask(places, patience, cpu_seconds);
}
