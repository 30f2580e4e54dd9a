/* Starts and stops what the user asked to listen to the hooks: tools, back ends and the timeline.
 */
#include "base/error.h"
#include "core/backends/backend.h"
#include "core/params/params.h"
#include "core/run/run.h"

#include <stdlib.h>
#include <string.h>

#define VARIABLE "TINYPROF_TOOLS"
#define SEPARATORS ":;,"
#define NO_DL "this tinyprof was built with DL=0, and loads no library"

/* In the order of the setting's choices. */
static struct {
    const char *name;
    bool (*connect)(tp_hooks *hooks);
    tp_hooks hooks;
    bool added;
} backends[] = {{.name = "caliper", .connect = tpi_caliper_connect},
                {.name = "nvtx", .connect = tpi_nvtx_connect}};

/* Only the environment names libraries, so that an inputs file can never load code. */
static void load_tools(void) {
    const char *list = secure_getenv(VARIABLE);
    if (!list || !*list)
        return;
    if (!TPI_HAVE_DL) {
        if (tpi_run.rank == 0)
            tpi_warn(VARIABLE " is ignored: " NO_DL);
        return;
    }
    for (size_t length; *(list += strspn(list, SEPARATORS " ")); list += length) {
        char path[PATH_MAX];
        length = strcspn(list, SEPARATORS);
        tpi_format(path, sizeof path, "%.*s", (int)length, list);
        if (!tpi_host_add(path, tpi_run.settings.tools_main_thread_only) && tpi_run.rank == 0)
            tpi_warn(VARIABLE ": cannot use %s: %s; the run goes on without it", path,
                     tp_last_error());
    }
    /* Registered after the tools' destructors, so that it runs before them. */
    static bool registered;
    registered = registered || atexit(tpi_host_finish) == 0;
}

static void connect_backend(size_t i) {
    char origin[512];
    backends[i].hooks = (tp_hooks)TP_HOOKS_INIT;
    backends[i].added = TPI_HAVE_DL && backends[i].connect(&backends[i].hooks) &&
                        tp_hooks_add(&backends[i].hooks) == TP_OK;
    if (!backends[i].added && tpi_run.rank == 0)
        tpi_warn(
            "%s: " TPI_PREFIX ".backend = %s is ignored: %s; the built-in profiler goes on",
            tpi_params_origin(tp_params_global(), TPI_PREFIX ".backend", origin, sizeof origin),
            backends[i].name, TPI_HAVE_DL ? tp_last_error() : NO_DL);
}

static void disconnect_backends(void) {
    for (size_t i = 0; i < TPI_COUNT(backends); i++) {
        if (backends[i].added)
            tp_hooks_remove(&backends[i].hooks);
        backends[i].added = false;
    }
}

void tpi_tools_start(void) {
    /* What goes wrong here is a warning, and must not replace an error in the inputs. */
    char error[TPI_MESSAGE_BYTES];
    tpi_format(error, sizeof error, "%s", tp_last_error());
    disconnect_backends();
    load_tools();
    for (size_t i = 0; i < TPI_COUNT(backends); i++)
        if (tpi_run.settings.backends >> i & 1)
            connect_backend(i);
    tpi_timeline_start();
    if (strcmp(error, tp_last_error()) != 0)
        tpi_set_error("%s", error);
}

void tpi_tools_stop(void) {
    tpi_trace_stop();
    disconnect_backends();
    tpi_host_finish();
}
