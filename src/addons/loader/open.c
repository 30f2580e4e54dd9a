#include "addons/loader/open.h"

#include <dlfcn.h>
#include <stdio.h>

typedef struct named_search {
    bool (*test)(const tpi_object *, const void *);
    const void *user;
    char *path; /* gets a copy that outlasts the object */
} named_search;

static bool test_and_copy(const tpi_object *object, const void *user) {
    const named_search *s = user;
    return s->test(object, s->user) && snprintf(s->path, PATH_MAX, "%s", object->path) >= 0;
}

/* dlopen also waits for a thread that is still relocating the object. */
void *tpi_object_open(bool (*test)(const tpi_object *, const void *), const void *user,
                      tpi_object *found) {
    char path[PATH_MAX];
    while (tpi_object_find(test_and_copy, &(named_search){test, user, path}, found)) {
        unsigned long long generation = tpi_objects_generation();
        void *handle = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
        struct link_map *map;
        if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == found->base) {
            found->path = map->l_name;
            return handle;
        }
        if (handle)
            dlclose(handle);
        if (generation == tpi_objects_generation())
            break;
    }
    return NULL;
}

void *tpi_object_open_scope(const tpi_object *object) {
    const void *inside = tpi_object_scope(object);
    tpi_object root;
    return inside ? tpi_object_open(tpi_object_holds, inside, &root) : NULL;
}
