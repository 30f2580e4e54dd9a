#include "addons/preload/amrex_serve.h"

#include "addons/preload/amrex_cxx.h"
#include "addons/preload/amrex_parmparse.h"
#include "addons/preload/preload.h"
#include "tinyprof/run.h"

#include <stdio.h>
#include <stdlib.h>

/* The one whose run started last. */
static const tpi_amrex *current;
static bool is_io_rank;

void tpi_amrex_explain(const char *which, const char *why, bool has_own_profiler) {
    if (tpi_preload_core() && tp_private_amrex()->is_first_rank())
        tpi_preload_core()->warn("AMReX%s %s, so %s", which, why,
                                 has_own_profiler ? "its own profiler runs instead"
                                                  : "it has no timers or arenas to show");
}

static void leave(tpi_amrex *amrex, const char *why) {
    char which[64] = "", *version = NULL;
    TPI_STORE(amrex->state, TPI_AMREX_LEFT);
    if (!why)
        return;
    if (amrex->version && amrex->release) {
        tpi_cxx_string given = TPI_AMREX_CALL(amrex, version, tpi_cxx_string, void)();
        version = tpi_cxx_take(amrex, &given);
    }
    if (version && *version)
        snprintf(which, sizeof which, " %s", version);
    free(version);
    tpi_amrex_explain(which, why, amrex->initialize);
}

/* AMReX's own profiler ends with collective calls, which every rank must make or none. */
static bool has_whole_job(const tpi_amrex *amrex) {
    return !tpi_amrex_has_mpi(amrex) || tp_private_amrex()->has_all_ranks();
}

bool tpi_amrex_decide(tpi_amrex *amrex) {
    if (amrex->state != TPI_AMREX_NEW)
        return amrex->state == TPI_AMREX_SERVED;
    if (amrex->linked_adapter || !tpi_preload_core())
        leave(amrex, NULL);
    else if (!tpi_amrex_is_known(amrex))
        leave(amrex, "is a version or build that tinyprof cannot serve");
    else if (tp_private_amrex()->is_on())
        leave(amrex, "starts while another AMReX is being profiled");
    else if (!tp_is_initialized() && tpi_program_imports("tp_initialize"))
        leave(amrex, "starts before the program's own tp_initialize");
    else if (!has_whole_job(amrex))
        leave(amrex, "may have ranks that tinyprof does not see");
    else
        TPI_STORE(amrex->state, TPI_AMREX_SERVED);
    return amrex->state == TPI_AMREX_SERVED;
}

/* A program that has the adapter knows all this. */
void tpi_amrex_pass_over(tpi_amrex *amrex) {
    leave(amrex, amrex->linked_adapter || tpi_program_imports("tp_private_amrex") ||
                         tpi_program_imports("tp_private_initialize_with")
                     ? NULL
                 : amrex->initialize ? "binds its own symbols"
                                     : "was built without TinyProfiler");
}

static void each_parameter(tp_private_amrex_visitor visit) {
    tpi_parmparse_each(current, visit);
}

static void use_parameter(const char *key) {
    tpi_parmparse_use(current, key);
}

static void set_parameter(const char *key, const char *const *values, size_t count) {
    tpi_parmparse_set(current, key, values, count);
}

void tpi_amrex_write(void *stream, const char *text, size_t bytes) {
    TPI_AMREX_CALL(current, write, void *, void *, const char *, long)(stream, text, (long)bytes);
}

static void print(void *unused, const char *text, size_t bytes) {
    (void)unused;
    if (!is_io_rank)
        return;
    void *stream = TPI_AMREX_CALL(current, stream, void *, void)();
    tpi_amrex_write(stream, text, bytes);
    TPI_AMREX_CALL(current, flush, void *, void *)(stream);
}

static void synchronize(void *unused) {
    (void)unused;
    TPI_AMREX_CALL(current, synchronize, void, void)();
}

static void fail(const char *message) {
    TPI_AMREX_CALL(current, fail, void, const char *, const char *)("Abort", message);
}

/* Gives as many as there was memory for. */
static int copy_arguments(char **argv, int count) {
    for (int i = 0; i < count; i++) {
        tpi_cxx_string word = TPI_AMREX_CALL(current, argument, tpi_cxx_string, int)(i);
        if (!(argv[i] = tpi_cxx_take(current, &word)))
            return i;
    }
    return count;
}

void tpi_amrex_start(const tpi_amrex *amrex) {
    if (tp_private_amrex()->is_on())
        return;
    current = amrex;
    is_io_rank = !tpi_amrex_has_mpi(amrex) || tp_private_amrex()->is_first_rank();
    int count = TPI_MAX(TPI_AMREX_CALL(amrex, argument_count, int, void)(), 0) + 1;
    char **argv = calloc((size_t)count + 1, sizeof *argv);
    tp_private_amrex_host host = {.size = sizeof host,
                                  .argc = argv ? copy_arguments(argv, count) : 0,
                                  .argv = argv,
                                  .parser_prefix =
                                      ((const tpi_cxx_string *)amrex->parser_prefix)->text,
                                  .has_device = amrex->device,
                                  .is_io_rank = is_io_rank,
                                  .aborts_on_unused = amrex->aborts_on_unused,
                                  .each_parameter = each_parameter,
                                  .use_parameter = use_parameter,
                                  .set_parameter = set_parameter,
                                  .print = print,
                                  .synchronize = synchronize,
                                  .abort = fail};
    if (tpi_amrex_has_roctx(amrex)) {
        host.push_range = TPI_AMREX_CALL(amrex, push_range, int, const char *);
        host.pop_range = TPI_AMREX_CALL(amrex, pop_range, int, void);
    }
    tp_private_amrex()->start(&host);
    for (int i = 0; argv && i < host.argc; i++)
        free(argv[i]);
    free((void *)argv);
}
