#include "core/run/code.h"

#include "base/hash.h"
#include "base/mappings.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>

/* What a capture has learnt of one mapping. */
typedef struct known_module {
    const char *name; /* NULL until it is needed */
    uintptr_t bias;
} known_module;

typedef struct tpi_code_map {
    tpi_mappings mappings;
    known_module *modules;
} tpi_code_map;

static tpi_code_map *map_of(tpi_capture *capture) {
    if (!capture->code && (capture->code = TPI_NEW(&capture->scratch, tpi_code_map, 1))) {
        tpi_code_map *map = capture->code;
        map->mappings = tpi_mappings_read(&capture->scratch);
        if (!(map->modules = TPI_NEW(&capture->scratch, known_module, map->mappings.count)))
            map->mappings.count = 0;
    }
    return capture->code;
}

/* The digits tell apart two programs of one job that have the same name. */
static known_module add_module(tpi_profile *profile, const tpi_mapping *mapping) {
    tpi_image image = tpi_image_of(mapping);
    const char *identity = *image.build_id ? image.build_id : mapping->path;
    char name[NAME_MAX + 8];
    tpi_format(name, sizeof name, "%s@%06x", strrchr(mapping->path, '/') + 1,
               (unsigned)(tpi_hash_text(identity, strlen(identity)) & 0xffffff));
    for (char *at = name; (at = strchr(at, '<'));)
        *at = '_';
    for (size_t i = 0; i < profile->module_count; i++)
        if (strcmp(profile->modules[i].name, name) == 0)
            return (known_module){profile->modules[i].name, image.bias};
    tpi_pool *pool = &profile->pool;
    tpi_module module = {tpi_pool_string(pool, name), tpi_pool_string(pool, mapping->path),
                         tpi_pool_string(pool, image.build_id)};
    if (pool->failed)
        return (known_module){"", 0};
    TPI_APPEND(pool, profile->modules, profile->module_count, module);
    return (known_module){module.name, image.bias};
}

static void put_place(tpi_text *out, tpi_capture *capture, uintptr_t address) {
    tpi_code_map *map = map_of(capture);
    const tpi_mapping *mapping = map ? tpi_mapping_at(&map->mappings, address) : NULL;
    if (!mapping || *mapping->path != '/') {
        tpi_put(out, !mapping         ? "(unloaded code)"
                     : *mapping->path ? mapping->path
                                      : "(generated code)");
        return;
    }
    known_module *module = &map->modules[mapping - map->mappings.rows];
    if (!module->name)
        *module = add_module(capture->profile, mapping);
    tpi_printf(out, "%s+0x%llx", module->name, (unsigned long long)(address - module->bias));
}

const char *tpi_name_code(tpi_capture *capture, const void *const *addresses, size_t count) {
    char buffer[2048];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    for (size_t i = 0; i < count; i++) {
        size_t before = text.length;
        tpi_put(&text, i ? TPI_CALLED_BY : "");
        put_place(&text, capture, (uintptr_t)addresses[i]);
        if (text.failed) {
            tpi_text_cut(&text, before);
            break;
        }
    }
    const char *name = tpi_pool_string(&capture->profile->pool, tpi_text_string(&text));
    return name ? name : "";
}
