#include "addons/kokkos/tool.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const tpi_core *tpi_kokkos_core;
static void *next_tool;

/* Gives why it failed, or NULL. */
static const char *load(const char *path) {
    const char *why = NULL;
    void *library = tpi_library_open(path, &why);
    /* Another copy of this tool would count everything twice, and this one would call itself. */
    if (tpi_library_function(library, "tp_private_module_initialize") &&
        tpi_library_function(library, "kokkosp_dual_view_modify"))
        return "tinyprof's tool is already loaded";
    next_tool = library;
    return why;
}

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

bool tpi_next_is_loaded(void) {
    return next_tool;
}

/* Stands for a callback that was looked for, and not found. */
static void absent(void) {}

tpi_symbol tpi_next_function(const char *name, tpi_symbol *known) {
    tpi_symbol function = TPI_LOAD(*known);
    if (!function && next_tool) {
        function = tpi_library_function(next_tool, name);
        TPI_STORE(*known, function ? function : absent);
    }
    return function == absent ? NULL : function;
}
