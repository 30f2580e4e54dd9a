/* The tool that follows this one in Kokkos's list. */
#include "addons/kokkos/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void *next_tool;

#if TPI_HAVE_DL

#include <dlfcn.h>

static const char *load(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    /* Another copy of this tool would count everything twice, and this one would call itself. */
    if (dlsym(library, "tp_private_module_initialize") &&
        dlsym(library, "kokkosp_dual_view_modify"))
        return "tinyprof's tool is already loaded";
    next_tool = library;
    return NULL;
}

static void *find(const char *symbol) {
    return dlsym(next_tool, symbol);
}

#else

static const char *load(const char *path) {
    (void)path;
    return "this tinyprof was built with DL=0, and loads no library";
}

static void *find(const char *symbol) {
    (void)symbol;
    return NULL;
}

#endif

void tpi_next_load(int place) {
    const char *variable =
        secure_getenv("KOKKOS_TOOLS_LIBS") ? "KOKKOS_TOOLS_LIBS" : "KOKKOS_PROFILE_LIBRARY";
    const char *list = secure_getenv(variable);
    for (int i = 0; list && i <= place; i++)
        if ((list = strchr(list, ';')))
            list++;
    size_t length = list ? strcspn(list, ";") : 0;
    char path[PATH_MAX];
    if (!length || length >= sizeof path)
        return;
    memcpy(path, list, length);
    path[length] = '\0';
    const char *reason = load(path);
    if (reason && tpi_kokkos_core)
        tpi_kokkos_core->warn("%s: cannot use %s: %s; the run goes on without it", variable, path,
                              reason);
}

void (*tpi_next_function(tpi_next_callback *callback))(void) {
    if (!next_tool)
        return NULL;
    if (!TPI_ACQUIRE(callback->looked_up)) {
        void *address = find(callback->symbol);
        void (*function)(void);
        memcpy(&function, &address, sizeof function);
        TPI_STORE(callback->function, function);
        TPI_PUBLISH(callback->looked_up, true);
    }
    return TPI_LOAD(callback->function);
}
