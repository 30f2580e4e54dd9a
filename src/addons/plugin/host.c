/* Sharing the host's core and run. At load time the plugin's entries are pointed at a core that is
 * already in the process, and a module's tp_initialize joins a run that is already going. */
#define TP_PLUGIN
#include "base/compiler.h"
#include "core/backends/library.h"
#include "tinyprof.h"

tp_status tpi_own_tp_initialize(int argc, char **argv);
tp_status tpi_own_tp_finalize(void);

/* The core that really runs: the host's, or else the plugin's own, which needs no `begin` or `end`.
 */
static struct {
    const int *on; /* its tp_private_on */
    tp_status (*initialize)(int argc, char **argv), (*finalize)(void);
    void *(*begin)(unsigned *slot, const char *literal);
    void (*end)(unsigned *slot, const char *literal);
    void *(*begin_text)(const char *name);
} host = {
    .on = &tp_private_on, .initialize = tpi_own_tp_initialize, .finalize = tpi_own_tp_finalize};

/* A run that a module started ends when the last module leaves it. */
static int members;
static bool started_here;

tp_status tp_private_module_initialize(int argc, char **argv) {
    /* A run that an add-on started gives way only to a caller that brings a command line. */
    if (tp_is_initialized() || (TPI_LOAD(*host.on) && argc <= 0)) {
        __atomic_add_fetch(&members, 1, __ATOMIC_RELAXED);
        return TP_OK;
    }
    TPI_STORE(members, 1);
    TPI_STORE(started_here, true);
    return host.initialize(argc, argv);
}

tp_status tp_private_module_finalize(void) {
    if (__atomic_sub_fetch(&members, 1, __ATOMIC_RELAXED) > 0 ||
        !__atomic_exchange_n(&started_here, false, __ATOMIC_RELAXED))
        return TP_OK;
    return host.finalize();
}

#if TPI_HAVE_DL

#include <dlfcn.h>
#include <string.h>

/* No program takes this function's address, so dlsym never gives a stub that leads back here. */
#define PROBE "tp_private_begin_text"

/* A module whose macros read the plugin's flag finds it always set. These test the host's. */

static void *begin_if_on(unsigned *slot, const char *literal) {
    return TPI_LOAD(*host.on) ? host.begin(slot, literal) : NULL;
}

static void end_if_on(unsigned *slot, const char *literal) {
    if (TPI_LOAD(*host.on))
        host.end(slot, literal);
}

static void *begin_text_if_on(const char *name) {
    return TPI_LOAD(*host.on) ? host.begin_text(name) : NULL;
}

/* Calls that the plugin answers itself, and where each keeps the host's function. */
static const struct {
    const char *name;
    tpi_symbol instead;
    void *kept;
} detours[] = {
    {"tp_private_begin", (tpi_symbol)begin_if_on, &host.begin},
    {"tp_private_end", (tpi_symbol)end_if_on, &host.end},
    {"tp_private_begin_text", (tpi_symbol)begin_text_if_on, &host.begin_text},
    {"tp_initialize", (tpi_symbol)tp_private_module_initialize, &host.initialize},
    {"tp_finalize", (tpi_symbol)tp_private_module_finalize, &host.finalize},
};

/* A function that an older core lacks stays with the plugin's own copy. */
static void redirect(const char *name, tpi_symbol *target, void *core) {
    tpi_symbol function = tpi_library_function(core, name);
    if (!function)
        return;
    *target = function;
    for (size_t i = 0; i < TPI_COUNT(detours); i++) {
        if (strcmp(detours[i].name, name) == 0) {
            memcpy(detours[i].kept, &function, sizeof function);
            *target = detours[i].instead;
        }
    }
}

static bool has_other_core(void *scope, void *self) {
    void *found = scope ? dlsym(scope, PROBE) : NULL;
    return found && found != dlsym(self, PROBE);
}

static void forward_to(void *core, void *self) {
    /* A core that comes after the plugin in the search order shares whichever flag comes first. */
    bool follows = dlsym(RTLD_NEXT, PROBE) == dlsym(core, PROBE);
    const int *host_flag = dlsym(follows ? RTLD_DEFAULT : core, "tp_private_on");
    int *own_flag = dlsym(self, "tp_private_on");
    if (!host_flag)
        return;
    host.on = host_flag;
    if (host_flag != own_flag)
        *own_flag = 1;
#define FUNCTION(name)                                                                             \
    extern TPI_HIDDEN tpi_symbol tpi_target_##name;                                                \
    redirect(#name, &tpi_target_##name, core);
#include "functions.inc"
}

/* The handles stay open: the host's core must last as long as the plugin. */
__attribute__((constructor)) static void find_host(void) {
    void *self = dlopen("libtinyprof-plugin.so." TPI_ABI, RTLD_LAZY | RTLD_NOLOAD);
    void *core = dlopen(NULL, RTLD_LAZY);
    if (self && !has_other_core(core, self))
        core = dlopen("libtinyprof.so." TPI_ABI, RTLD_LAZY | RTLD_NOLOAD);
    if (self && has_other_core(core, self))
        forward_to(core, self);
    dlerror();
}

#endif
