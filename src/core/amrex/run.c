/* A run that AMReX starts and ends. tinyprof/amrex_run.h describes each call. */
#include "core/amrex/arenas.h"
#include "core/amrex/parameters.h"
#include "core/amrex/ranges.h"
#include "core/amrex/step_timers.h"
#include "core/arena/tags.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/settings/active.h"
#include "core/timer/device.h"
#include "tinyprof.h"

#include <stdlib.h>
#include <string.h>

static tp_private_amrex_host host;
static struct {
    bool is_on, owns_run;
    bool aborted_on_unused; /* AMReX's own setting */
    size_t lost_overrides;
} amrex;

static void load(int argc, char **argv) {
    (void)argc, (void)argv;
    tpi_amrex_load_parameters(&host);
    tpi_amrex_pass_overrides(&host);
    tpi_amrex_copy_parameters(&host);
}

static void start(const tp_private_amrex_host *given) {
    static bool ever_started;
    host = (tp_private_amrex_host){0};
    memcpy(&host, given, TPI_MIN(given->size, sizeof host));
    amrex.is_on = true;
    amrex.owns_run = !tp_is_initialized();
    amrex.aborted_on_unused = *host.aborts_on_unused;
    amrex.lost_overrides = 0;
    /* It runs before AMReX's statics are destroyed, and a report at exit may come after. */
    if (!ever_started)
        atexit(tpi_tags_unwatch);
    ever_started = true;

    tp_set_output(host.print, NULL);
    if (amrex.owns_run)
        tp_private_initialize_with(host.argc, host.argv, load);
    else
        tpi_amrex_pass_overrides(&host);
    tpi_amrex_mark_used(&host);
    tp_private_guess_steps(tpi_amrex_step_timers);
    tp_chain_signals();
    tpi_amrex_ranges_start(&host);
    if (host.has_device)
        tp_set_device_synchronize(host.synchronize, NULL);
    else
        tpi_device_is_absent();
}

static void settle(void) {
    if (!amrex.is_on)
        return;
    amrex.lost_overrides = tpi_amrex_settle_parameters(&host);
    const char *unused = "";
    tp_params_string(tp_params_global(), TPI_PREFIX ".unused", &unused);
    if (strcmp(unused, "error") == 0)
        *host.aborts_on_unused = true;
}

/* amrex::Finalize has no status, so tiny_profiler.unused=error can only abort. */
static void end(void) {
    if (!amrex.is_on)
        return;
    tp_status status = amrex.owns_run ? tp_finalize() : TP_OK;
    tpi_amrex_ranges_stop(&host);
    tpi_tags_unwatch();
    tp_set_output(NULL, NULL);
    if (host.has_device)
        tp_set_device_synchronize(NULL, NULL);
    *host.aborts_on_unused = amrex.aborted_on_unused;
    amrex.is_on = false;
    if (status == TP_UNUSED_PARAMS ||
        (amrex.lost_overrides && tpi_active->unused == TPI_UNUSED_ERROR))
        host.abort("a parameter had no effect, and " TPI_PREFIX ".unused is \"error\"");
}

static bool is_on(void) {
    return amrex.is_on;
}

static bool has_all_ranks(void) {
    int rank = 0, ranks = 1;
    tpi_ask_launcher(&rank, &ranks);
    return tpi_place->job ? tpi_place->has_all : ranks == 1;
}

static bool is_first_rank(void) {
    int rank = 0, ranks = 1;
    tpi_ask_launcher(&rank, &ranks);
    return tpi_place->job && !tpi_place->apart ? tpi_place->leads : rank == 0;
}

static void flush(void) {
    if (amrex.is_on)
        tpi_amrex_copy_parameters(&host);
    tp_flush();
}

static bool is_wanted(const char *key) {
    bool wanted = true;
    tp_params_bool(tp_params_global(), key, &wanted);
    return wanted;
}

static bool add_arena(const void *stats, const char *name) {
    return is_wanted(TPI_PREFIX ".enabled") && is_wanted(TPI_PREFIX ".memprof_enabled") &&
           tpi_amrex_add_arena(stats, name, host.has_device);
}

static void print_stack(void (*print)(void *, const char *, size_t), void *user) {
    static const char title[] = "===== TinyProfilers ======\n";
    size_t depth = 0;
    while (tp_private_open_timer(depth))
        depth++;
    print(user, title, strlen(title));
    while (depth-- > 0) {
        print(user, tp_private_open_timer(depth), strlen(tp_private_open_timer(depth)));
        print(user, "\n", 1);
    }
}

static void print_arenas(void (*print)(void *, const char *, size_t), void *user) {
    tpi_text text = {0};
    tpi_amrex_describe_arenas(&text);
    print(user, tpi_text_string(&text), text.length);
    tpi_text_release(&text);
}

const tp_private_amrex_calls *tp_private_amrex(void) {
    static const tp_private_amrex_calls calls = {.start = start,
                                                 .settle = settle,
                                                 .end = end,
                                                 .is_on = is_on,
                                                 .has_all_ranks = has_all_ranks,
                                                 .is_first_rank = is_first_rank,
                                                 .flush = flush,
                                                 .add_arena = add_arena,
                                                 .remove_arena = tpi_amrex_remove_arena,
                                                 .count_alloc = tpi_amrex_count_alloc,
                                                 .count_free = tpi_amrex_count_free,
                                                 .count_tag = tpi_tag_count,
                                                 .watch_tag = tpi_tag_watch,
                                                 .print_stack = print_stack,
                                                 .print_arenas = print_arenas,
                                                 .note_memory = tpi_amrex_note_memory};
    return &calls;
}
