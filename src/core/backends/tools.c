#include "core/backends/tools.h"

#include "base/error.h"
#include "core/backends/backend.h"
#include "core/params/params.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define VARIABLE "TINYPROF_TOOLS"
#define KEY "tiny_profiler.backend"
#define SEPARATORS ":;,"
#define NO_DL "this tinyprof was built with DL=0, and loads no library"

/* In the order of the setting's choices. */
enum { CALIPER, NVTX };
static struct {
    const char *name;
    const tp_hooks *(*connect)(void);
    const tp_hooks *added;
} backends[] = {[CALIPER] = {.name = "caliper", .connect = tpi_caliper_connect},
                [NVTX] = {.name = "nvtx", .connect = tpi_nvtx_connect}};

/* Only the environment names libraries, so that an inputs file can never load code. */
static void load_tools(bool main_thread_only, bool speaks) {
    const char *list = secure_getenv(VARIABLE);
    if (!list || !*list)
        return;
    if (!TPI_HAVE_DL) {
        if (speaks)
            tpi_warn(VARIABLE " is ignored: " NO_DL);
        return;
    }
    for (size_t length; *(list += strspn(list, SEPARATORS " ")); list += length) {
        char path[PATH_MAX];
        length = strcspn(list, SEPARATORS);
        tpi_format(path, sizeof path, "%.*s", (int)length, list);
        if (!tpi_host_add(path, main_thread_only) && speaks)
            tpi_warn(VARIABLE ": cannot use %s: %s; the run goes on without it", path,
                     tp_last_error());
    }
    /* Registered after the tools' destructors, so that it runs before them. */
    static bool registered;
    registered = registered || atexit(tpi_host_finish) == 0;
}

static bool add_backend(size_t i) {
    const tp_hooks *hooks = TPI_HAVE_DL ? backends[i].connect() : NULL;
    if (hooks && tp_hooks_add(hooks) == TP_OK)
        backends[i].added = hooks;
    return backends[i].added;
}

static void connect_backend(size_t i, bool speaks) {
    char origin[512];
    if (!add_backend(i) && speaks)
        tpi_warn("%s: " KEY " = %s is ignored: %s; the built-in profiler goes on",
                 tpi_params_origin(tp_params_global(), KEY, origin, sizeof origin),
                 backends[i].name, TPI_HAVE_DL ? tp_last_error() : NO_DL);
}

static void disconnect_backends(void) {
    for (size_t i = 0; i < TPI_COUNT(backends); i++) {
        if (backends[i].added)
            tp_hooks_remove(backends[i].added);
        backends[i].added = NULL;
    }
}

void tpi_tools_start(int chosen, bool main_thread_only, bool speaks) {
    disconnect_backends();
    load_tools(main_thread_only, speaks);
    for (size_t i = 0; i < TPI_COUNT(backends); i++)
        if (chosen >> i & 1)
            connect_backend(i, speaks);
}

void tpi_tools_serve_nvtx(bool speaks) {
    if (!backends[NVTX].added && tpi_nvtx_has_tool() && !add_backend(NVTX) && speaks)
        tpi_warn("the timers make no NVTX ranges: %s", TPI_HAVE_DL ? tp_last_error() : NO_DL);
}

void tpi_tools_stop(void) {
    disconnect_backends();
    tpi_host_finish();
}
