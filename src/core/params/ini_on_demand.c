/* iniparser's two functions, for the shared core alone. That is preloaded into any program, where a
 * linked iniparser would stand in for one that a module of the program brings. */
#include "base/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>

#if __has_include(<iniparser/iniparser.h>)
#include <iniparser/iniparser.h>
#else
#include <iniparser.h>
#endif

static void *library;

#define THEIR(name) ((__typeof__(&(name)))(uintptr_t)dlsym(TPI_LOAD(library), #name))

dictionary *iniparser_load(const char *ininame) {
    if (!TPI_LOAD(library))
        TPI_STORE(library, dlopen(TPI_INIPARSER_SONAME, RTLD_NOW | RTLD_LOCAL));
    if (TPI_LOAD(library))
        return THEIR(iniparser_load)(ininame);
    errno = ELIBACC;
    return NULL;
}

void iniparser_freedict(dictionary *d) {
    THEIR(iniparser_freedict)(d);
}
