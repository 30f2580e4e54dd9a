#include "addons/sample/capture.h"

#include "addons/sample/ranges.h"
#include "addons/sample/threads.h"
#include "addons/sample/unload.h"
#include "base/sort.h"

#include <string.h>

/* Less than this share of the CPU time needs no row to say that it has no samples. */
#define GAP_SHARE 0.03

typedef struct charge {
    size_t timer;
    tpi_function function;
} charge;

typedef struct charge_list {
    const tpi_core *core;
    tpi_capture *capture;
    charge *items;
    size_t count, room;
    int64_t nanoseconds, least;
} charge_list;

static void measure(tpi_count *count, void *user) {
    charge_list *list = user;
    int64_t nanoseconds = TPI_LOAD(count->nanoseconds);
    list->room += nanoseconds > 0;
    list->nanoseconds += nanoseconds;
}

static tpi_function named(const char *name, bool is_waiting) {
    return (tpi_function){name, "", "", .is_waiting = is_waiting};
}

/* A runtime that was loaded late is known only now. */
static tpi_function function_of(const charge_list *list, const tpi_count *count,
                                uintptr_t address) {
    const char *name = NULL;
    if (address >= TPI_AT_FIRST_CODE)
        name =
            TPI_LOAD(count->is_gone)
                ? tpi_unloaded_name(list->capture, count)
                : list->core->name_code(list->capture, &(const void *){(const void *)address}, 1);
    tpi_code_kind kind = name ? tpi_kind_of_file(name) : TPI_CODE_OTHER;
    if (address == TPI_AT_MPI || kind == TPI_CODE_MPI)
        return named(TPI_WAITING_IN_MPI, true);
    if (address == TPI_AT_OPENMP || kind == TPI_CODE_OPENMP)
        return named(TPI_WAITING_IN_OPENMP, true);
    if (address == TPI_AT_CORE)
        return named("(tinyprof itself)", false);
    if (name && strcmp(name, "[vdso]") == 0)
        name = "(reading the clock)";
    tpi_function function = named(name ? name : TPI_OTHER_FUNCTIONS, false);
    function.is_unnamed = name && strstr(name, "+0x");
    return function;
}

static void add_charge(tpi_count *count, void *user) {
    charge_list *list = user;
    int64_t nanoseconds = TPI_ACQUIRE(count->nanoseconds);
    if (nanoseconds <= 0 || list->count == list->room)
        return;
    const tp_path *path = TPI_LOAD(count->spot.path);
    uintptr_t address = nanoseconds < list->least ? TPI_AT_OTHERS : TPI_LOAD(count->spot.address);
    charge *item = &list->items[list->count++];
    item->timer = path ? list->core->row_of(list->capture, path) : TPI_NONE;
    item->function = function_of(list, count, address);
    item->function.seconds = 1e-9 * (double)nanoseconds;
}

static int by_name(const void *left, const void *right, const void *unused) {
    (void)unused;
    return strcmp(((const charge *)left)->function.name, ((const charge *)right)->function.name);
}

static int by_timer(const void *left, const void *right, const void *unused) {
    const charge *a = left, *b = right;
    return a->timer != b->timer ? (a->timer > b->timer) - (a->timer < b->timer)
                                : by_name(left, right, unused);
}

/* Adds up namesakes, which are neighbours. A merge appends to the list. */
static tpi_functions list_of(tpi_pool *pool, const charge *items, size_t count) {
    tpi_functions list = {0};
    for (size_t i = 0; i < count; i++) {
        if (list.count && by_name(&items[i - 1], &items[i], NULL) == 0)
            list.rows[list.count - 1].seconds += items[i].function.seconds;
        else
            TPI_APPEND(pool, list.rows, list.count, items[i].function);
    }
    return list;
}

static void add_gap(tpi_profile *profile, double sampled) {
    double all = profile->meta.cpu_seconds.max;
    tpi_function gap = named(tpi_sampling_gap(), false);
    gap.seconds = all - sampled;
    if (gap.seconds > TPI_MAX(GAP_SHARE * all, tpi_sampling_slack_seconds()))
        TPI_APPEND(&profile->pool, profile->functions.rows, profile->functions.count, gap);
}

bool tpi_samples_capture(const tpi_core *core, tpi_capture *capture) {
    enum { NEWCOMERS = 64 };
    tpi_profile *profile = capture->profile;
    charge_list list = {core, capture, .room = NEWCOMERS};
    tpi_counts_each(measure, &list);
    list.least = capture->most ? list.nanoseconds / (int64_t)capture->most : 0;
    if (!(list.items = core->pool_array(&capture->scratch, list.room, sizeof *list.items)))
        return false;
    tpi_counts_each(add_charge, &list);
    tpi_sort(list.items, list.count, sizeof *list.items, by_name, NULL);
    profile->functions = list_of(&profile->pool, list.items, list.count);
    tpi_sort(list.items, list.count, sizeof *list.items, by_timer, NULL);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        size_t timer = list.items[first].timer;
        while (end < list.count && list.items[end].timer == timer)
            end++;
        if (timer != TPI_NONE)
            profile->timers[timer].functions =
                list_of(&profile->pool, list.items + first, end - first);
    }
    add_gap(profile, 1e-9 * (double)list.nanoseconds);
    return !profile->pool.failed;
}
