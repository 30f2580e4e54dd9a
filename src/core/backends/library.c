#include "core/backends/library.h"

#if TPI_HAVE_DL

#include <dlfcn.h>
#include <string.h>

/* RTLD_NOW: a missing symbol is then a message here, and not the death of the run later. */
void *tpi_library_open(const char *name, const char **why) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    *why = library ? NULL : dlerror();
    return library;
}

bool tpi_library_is_loaded(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

tpi_symbol tpi_library_function(void *library, const char *name) {
    void *address = library ? dlsym(library, name) : NULL;
    tpi_symbol function;
    memcpy(&function, &address, sizeof function);
    return function;
}

#else

void *tpi_library_open(const char *name, const char **why) {
    (void)name;
    *why = "this tinyprof was built with DL=0, and loads no library";
    return NULL;
}

bool tpi_library_is_loaded(const char *name) {
    (void)name;
    return false;
}

tpi_symbol tpi_library_function(void *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}

/* Kept, because link-time optimization cannot see its caller. */
__attribute__((used)) void *tpi_no_symbol(void *library, const char *name) {
    (void)library, (void)name;
    return NULL;
}

#endif
