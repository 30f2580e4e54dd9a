/* At load time, points the plugin's entries at a core that is already in the process. */
#include "addons/plugin/entry.h"
#include "addons/plugin/join.h"
#include "base/compiler.h"
#include "tinyprof/timer.h"

#if TPI_HAVE_DL

#include <dlfcn.h>
#include <string.h>

/* No program takes this function's address, so dlsym never gives a stub that leads back here. */
#define PROBE "tp_private_begin_text"

static struct {
    void *(*begin)(unsigned *slot, const char *literal);
    void (*end)(unsigned *slot, const char *literal);
    void *(*begin_text)(const char *name);
} host;

/* A module whose macros read the plugin's flag finds it always set. These test the host's. */

static void *begin_if_on(unsigned *slot, const char *literal) {
    return TPI_LOAD(*tpi_host_on) ? host.begin(slot, literal) : NULL;
}

static void end_if_on(unsigned *slot, const char *literal) {
    if (TPI_LOAD(*tpi_host_on))
        host.end(slot, literal);
}

static void *begin_text_if_on(const char *name) {
    return TPI_LOAD(*tpi_host_on) ? host.begin_text(name) : NULL;
}

/* Calls that the plugin answers itself, and where each keeps the host's function. */
static const struct {
    const char *name;
    tpi_entry_target instead;
    void *kept;
} detours[] = {
    {"tp_private_begin", (tpi_entry_target)begin_if_on, &host.begin},
    {"tp_private_end", (tpi_entry_target)end_if_on, &host.end},
    {"tp_private_begin_text", (tpi_entry_target)begin_text_if_on, &host.begin_text},
    {"tp_initialize", (tpi_entry_target)tp_private_module_initialize, &tpi_host_initialize},
    {"tp_finalize", (tpi_entry_target)tp_private_module_finalize, &tpi_host_finalize},
};

/* A function that an older core lacks stays with the plugin's own copy. */
static void redirect(const tpi_entry *entry, void *core) {
    void *function = dlsym(core, entry->name);
    if (!function)
        return;
    memcpy(entry->target, &function, sizeof function);
    for (size_t i = 0; i < TPI_COUNT(detours); i++) {
        if (strcmp(detours[i].name, entry->name) == 0) {
            memcpy(detours[i].kept, &function, sizeof function);
            *entry->target = detours[i].instead;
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
    tpi_host_on = host_flag;
    if (host_flag != own_flag)
        *own_flag = 1;
    for (size_t i = 0; i < tpi_entry_count; i++)
        redirect(&tpi_entries[i], core);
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
