#include "addons/sample/unload.h"

#include "addons/loader/objects.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MODULES = 1024, NO_MODULE = MOST_MODULES + 1 };

/* A file at one load address. Counts number them from 1. */
static struct {
    tpi_module module;
    uintptr_t bias;
} modules[MOST_MODULES];
static uint16_t module_count;
static tpi_pool pool;
static bool is_busy;

typedef struct module_noter {
    const tpi_core *core;
    tpi_profile profile;
    tpi_capture capture;
} module_noter;

static uint16_t number_of(const tpi_module *module, uintptr_t bias) {
    for (uint16_t i = 0; i < module_count; i++)
        if (modules[i].bias == bias && strcmp(modules[i].module.name, module->name) == 0)
            return (uint16_t)(i + 1);
    if (module_count == MOST_MODULES)
        return NO_MODULE;
    modules[module_count].bias = bias;
    modules[module_count].module =
        (tpi_module){tpi_pool_string(&pool, module->name), tpi_pool_string(&pool, module->path),
                     tpi_pool_string(&pool, module->build_id)};
    return pool.failed ? NO_MODULE : ++module_count;
}

static void note_module(tpi_count *count, void *user) {
    module_noter *n = user;
    uintptr_t address = TPI_LOAD(count->spot.address);
    if (!TPI_LOAD(count->came_late) || TPI_LOAD(count->module) || address < TPI_AT_FIRST_CODE)
        return;
    const char *name = n->core->name_code(&n->capture, &(const void *){(const void *)address}, 1);
    const char *offset = strrchr(name, '+');
    uint16_t number = NO_MODULE;
    for (size_t i = 0; offset && i < n->profile.module_count; i++)
        if (strncmp(n->profile.modules[i].name, name, (size_t)(offset - name)) == 0)
            number = number_of(&n->profile.modules[i], address - strtoull(offset + 1, NULL, 16));
    TPI_PUBLISH(count->module, number);
}

void tpi_unload_begin(const tpi_core *core) {
    if (__atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE))
        return;
    static module_noter n;
    n = (module_noter){core, .capture.profile = &n.profile};
    tpi_counts_each(note_module, &n);
    tpi_pool_release(&n.capture.scratch);
    tpi_pool_release(&n.profile.pool);
    TPI_PUBLISH(is_busy, false);
}

enum { NOT_ASKED, IS_LOADED, IS_GONE };

/* The loader is asked once for each module, which may have thousands of counts. */
static void mark_if_gone(tpi_count *count, void *user) {
    uint8_t *states = user;
    uint16_t number = TPI_LOAD(count->module);
    const void *address = (const void *)TPI_LOAD(count->spot.address);
    tpi_object object;
    if (!number || number == NO_MODULE || TPI_LOAD(count->is_gone))
        return;
    if (states[number - 1] == NOT_ASKED)
        states[number - 1] = tpi_object_at(address, &object) ? IS_LOADED : IS_GONE;
    if (states[number - 1] == IS_GONE)
        TPI_STORE(count->is_gone, true);
}

void tpi_unload_end(void) {
    uint8_t states[MOST_MODULES] = {NOT_ASKED};
    tpi_counts_each(mark_if_gone, states);
}

const char *tpi_unloaded_name(tpi_capture *capture, const tpi_count *count) {
    uint16_t number = TPI_ACQUIRE(count->module);
    if (!number || number == NO_MODULE)
        return NULL;
    tpi_profile *profile = capture->profile;
    const tpi_module *module = &modules[number - 1].module;
    size_t at = 0;
    while (at < profile->module_count && strcmp(profile->modules[at].name, module->name) != 0)
        at++;
    if (at == profile->module_count)
        TPI_APPEND(&profile->pool, profile->modules, profile->module_count, *module);
    char name[NAME_MAX + 32];
    uintptr_t offset = TPI_LOAD(count->spot.address) - modules[number - 1].bias;
    return tpi_pool_string(&profile->pool, tpi_format(name, sizeof name, "%s+0x%llx", module->name,
                                                      (unsigned long long)offset));
}
