#include "core/symbols/naming.h"

#include "base/error.h"
#include "base/sort.h"
#include "core/symbols/places.h"
#include "core/symbols/plumbing.h"

#include <string.h>

typedef struct naming {
    tpi_profile *profile;
    tpi_code_places places;
    double totals[2];         /* of seconds, and of bytes */
    const tpi_module *unread; /* the one whose names are missed most */
    double unread_share;
} naming;

static double size_of(const tpi_function *row) {
    return row->seconds + row->at_peak_bytes;
}

static double share_of(const naming *n, const tpi_function *row, bool is_caller) {
    return n->totals[is_caller] > 0 ? size_of(row) / n->totals[is_caller] : 0;
}

static void collect(tpi_functions *list, bool are_callers, void *user) {
    naming *n = user;
    for (size_t i = 0; i < list->count; i++) {
        const char *stack = list->rows[i].is_unnamed ? list->rows[i].name : "";
        n->totals[are_callers] += size_of(&list->rows[i]);
        while (tpi_places_take(&n->places, &stack, are_callers))
            continue;
    }
}

/* The place that a row is charged to, and in `*rest` its stack from there on. A stack that is all
 * plumbing goes to the first of the program's own functions in it, or else to its first place. */
static tpi_code_place *choose(naming *n, const tpi_function *row, bool is_caller,
                              const char **rest) {
    tpi_code_place *best = NULL, *place = NULL;
    const char *stack = row->is_unnamed ? row->name : "";
    for (const char *from = stack; (place = tpi_places_take(&n->places, &stack, is_caller));
         from = stack) {
        bool is_own = place->module && !tpi_is_runtime_file(tpi_place_file(place));
        bool is_it =
            !is_caller || (is_own && !(place->function && tpi_is_plumbing(place->function)));
        if (is_it || !best ||
            (is_own && *place->function != '_' && tpi_is_runtime_file(tpi_place_file(best)))) {
            best = place;
            *rest = from;
        }
        if (is_it)
            break;
    }
    return best;
}

/* A runtime's lines would cost more time than all others, and nobody edits them. */
static void weigh(tpi_functions *list, bool are_callers, void *user) {
    naming *n = user;
    for (const tpi_function *row = list->rows; row && row < list->rows + list->count; row++) {
        const char *rest = NULL;
        tpi_code_place *place = choose(n, row, are_callers, &rest);
        if (place && place->function && !row->is_waiting &&
            !tpi_is_runtime_file(tpi_place_file(place)))
            place->weight += share_of(n, row, are_callers);
    }
}

static const char *kept(naming *n, const char *text) {
    const char *copy = text && *text ? tpi_pool_string(&n->profile->pool, text) : NULL;
    return copy ? copy : "";
}

/* Its strings are borrowed until `settle` copies them. */
static void name_row(naming *n, tpi_function *row, bool is_caller) {
    const char *rest = row->name;
    const tpi_code_place *place = choose(n, row, is_caller, &rest);
    const char *waiting =
        place && place->function && !is_caller ? tpi_waiting_row(place->function) : NULL;
    if (waiting) {
        *row = (tpi_function){waiting, "", "", row->seconds, .is_waiting = true};
    } else if (place && place->function) {
        row->name = place->function;
        row->source = place->line ? place->line : "";
        row->module = tpi_place_file(place);
        row->is_unnamed = false;
    } else if (place) {
        row->name = rest;
        if (!n->unread || share_of(n, row, is_caller) > n->unread_share) {
            n->unread = place->module;
            n->unread_share = share_of(n, row, is_caller);
        }
    }
}

static int order_of_functions(const tpi_function *a, const tpi_function *b) {
    return a->is_waiting != b->is_waiting ? a->is_waiting - b->is_waiting
                                          : strcmp(a->name, b->name);
}

static int by_function_and_line(const void *left, const void *right, const void *unused) {
    const tpi_function *a = left, *b = right;
    int order = order_of_functions(a, b);
    (void)unused;
    return order ? order : strcmp(a->source, b->source);
}

static bool is_other(const tpi_function *row) {
    return strcmp(row->name, TPI_OTHER_FUNCTIONS) == 0;
}

static int largest_first(const void *left, const void *right, const void *unused) {
    const tpi_function *a = left, *b = right;
    (void)unused;
    if (is_other(a) != is_other(b))
        return is_other(a) - is_other(b);
    return size_of(a) != size_of(b) ? (size_of(a) > size_of(b) ? -1 : 1) : order_of_functions(a, b);
}

static void add_row(tpi_function *sum, const tpi_function *row) {
    sum->seconds += row->seconds;
    sum->at_peak_bytes += row->at_peak_bytes;
    sum->estimated |= row->estimated;
}

/* Each function gets one row, with the line that has most of it. */
static void regroup(tpi_functions *list) {
    size_t count = 0;
    double of_line = 0, most = 0;
    const char *line = "";
    tpi_sort(list->rows, list->count, sizeof *list->rows, by_function_and_line, NULL);
    for (size_t i = 0; i < list->count; i++) {
        tpi_function row = list->rows[i];
        if (count && order_of_functions(&list->rows[count - 1], &row) == 0) {
            add_row(&list->rows[count - 1], &row);
        } else {
            list->rows[count++] = row;
            of_line = most = 0;
        }
        of_line = size_of(&row) + (strcmp(line, row.source) == 0 ? of_line : 0);
        line = row.source;
        if (*line && of_line > most) {
            most = of_line;
            list->rows[count - 1].source = line;
        }
    }
    list->count = count;
}

/* Unnamed rows stay, since those of one function may add up to much. */
static void trim(tpi_functions *list, size_t most) {
    tpi_function others[2] = {{TPI_OTHER_FUNCTIONS, "", "", .is_waiting = false},
                              {TPI_OTHER_FUNCTIONS, "", "", .is_waiting = true}};
    size_t count = 0, named = 0;
    tpi_sort(list->rows, list->count, sizeof *list->rows, largest_first, NULL);
    for (size_t i = 0; i < list->count; i++) {
        const tpi_function *row = &list->rows[i];
        if (is_other(row) || (!row->is_unnamed && named++ >= most))
            add_row(&others[row->is_waiting], row);
        else
            list->rows[count++] = *row;
    }
    for (size_t i = 0; i < TPI_COUNT(others); i++)
        if (size_of(&others[i]) > 0)
            list->rows[count++] = others[i];
    list->count = count;
}

static void settle(tpi_functions *list, bool are_callers, void *user) {
    naming *n = user;
    for (size_t i = 0; i < list->count; i++)
        name_row(n, &list->rows[i], are_callers);
    regroup(list);
    trim(list, are_callers                      ? TPI_MOST_CALLERS
               : list == &n->profile->functions ? TPI_MOST_OF_RUN
                                                : TPI_MOST_OF_TIMER);
    for (size_t i = 0; n->places.count && i < list->count; i++) {
        list->rows[i].name = kept(n, list->rows[i].name);
        list->rows[i].source = kept(n, list->rows[i].source);
    }
}

static void warn_of_unnamed(const naming *n, tpi_lookup lookup) {
    if (lookup == TPI_NO_HELPER)
        tpi_warn("functions are shown as addresses: tinyprof-symbols is not installed, or not on "
                 "the PATH; `tinyprof report` can name those of a saved profile");
    else if (lookup == TPI_HELPER_FAILED)
        tpi_warn("functions are shown as addresses: tinyprof-symbols could not run, or took too "
                 "long; `tinyprof report` can name those of a saved profile");
    else
        tpi_warn("some functions are shown as addresses: %s is missing, or is not the build that "
                 "ran; `tinyprof report` also looks for it in the working folder",
                 n->unread->path);
}

void tpi_name_functions(tpi_profile *profile, double patience, double line_seconds) {
    naming n = {.profile = profile};
    tpi_places_begin(&n.places, profile);
    tpi_functions_each(profile, collect, &n);
    tpi_lookup lookup = tpi_places_find_functions(&n.places, patience);
    tpi_functions_each(profile, weigh, &n);
    if (lookup == TPI_LOOKED_UP && line_seconds > 0)
        tpi_places_find_lines(&n.places, patience, line_seconds);
    tpi_functions_each(profile, settle, &n);
    if (n.unread)
        warn_of_unnamed(&n, lookup);
    else if (!n.places.scratch.failed)
        profile->module_count = 0;
    tpi_places_end(&n.places);
}
