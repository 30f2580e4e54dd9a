/* Kokkos's sections. They may overlap regions and one another, so they stay off the timers' stack.
 */
#include "addons/kokkos/tool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "Section: "

typedef struct section {
    char *name;       /* NULL in a free place */
    int64_t since;    /* ticks; 0 while it is stopped */
    uint32_t next_id; /* the next tool's name for it */
} section;

/* A section's id is its place here. The core's allocator is not exported, hence the plain one. */
static section *sections;
static uint32_t capacity;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static uint32_t free_place(void) {
    uint32_t id = 0, larger = capacity ? 2 * capacity : 16;
    while (id < capacity && sections[id].name)
        id++;
    section *grown = id == capacity ? realloc(sections, larger * sizeof *grown) : NULL;
    if (grown) {
        memset(grown + capacity, 0, (larger - capacity) * sizeof *grown);
        sections = grown;
        capacity = larger;
    }
    return id;
}

CALLBACK(create_profile_section, const char *name, uint32_t *id) {
    uint32_t next_id = 0;
    FORWARD(create_profile_section, (name, &next_id));
    name = name ? name : "";
    pthread_mutex_lock(&mutex);
    uint32_t place = free_place();
    char *copy = place < capacity ? malloc(sizeof PREFIX + strlen(name)) : NULL;
    if (copy) {
        stpcpy(stpcpy(copy, PREFIX), name);
        sections[place] = (section){copy, 0, next_id};
    }
    *id = copy ? place : UINT32_MAX;
    pthread_mutex_unlock(&mutex);
}

static void start(section *s) {
    if (!s->since && tpi_kokkos_core)
        s->since = tpi_kokkos_core->now();
}

static void stop(section *s) {
    if (s->since)
        tpi_kokkos_core->add_section(s->name, s->since);
    s->since = 0;
}

static void destroy(section *s) {
    stop(s);
    free(s->name);
    s->name = NULL;
}

/* Gives whether there is such a section, and changes `id` to the next tool's. */
static bool apply(void (*action)(section *), uint32_t *id) {
    pthread_mutex_lock(&mutex);
    section *s = *id < capacity && sections[*id].name ? &sections[*id] : NULL;
    if (s) {
        action(s);
        *id = s->next_id;
    }
    pthread_mutex_unlock(&mutex);
    return s != NULL;
}

CALLBACK(start_profile_section, uint32_t id) {
    if (apply(start, &id))
        FORWARD(start_profile_section, (id));
}

CALLBACK(stop_profile_section, uint32_t id) {
    if (apply(stop, &id))
        FORWARD(stop_profile_section, (id));
}

CALLBACK(destroy_profile_section, uint32_t id) {
    if (apply(destroy, &id))
        FORWARD(destroy_profile_section, (id));
}

void tpi_kokkos_stop_sections(void) {
    pthread_mutex_lock(&mutex);
    for (uint32_t id = 0; id < capacity; id++)
        stop(&sections[id]);
    pthread_mutex_unlock(&mutex);
}
