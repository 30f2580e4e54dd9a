/* Kokkos's memory spaces as arenas. A block's site is a timer path, so each is charged to a brief
 * timer that bears its View's label. */
#include "addons/kokkos/tool.h"
#include "tinyprof.h"

#include <pthread.h>
#include <string.h>

enum { MAX_SPACES = 32, LABEL_BYTES = 512 };
#define SECOND_NAME "Kokkos::"

static struct {
    tpi_kokkos_space space;
    tp_arena *arena;
} spaces[MAX_SPACES];
static size_t space_count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* The program may have an arena of its own with the space's name. */
static tp_arena *create_arena(const tpi_kokkos_space *space) {
    char name[sizeof SECOND_NAME + sizeof space->name] = SECOND_NAME;
    char *plain = name + strlen(SECOND_NAME);
    memcpy(plain, space->name, strnlen(space->name, sizeof space->name));
    tp_arena *arena = tp_arena_create(plain);
    return arena ? arena : tp_arena_create(name);
}

static size_t find_space(const tpi_kokkos_space *space, size_t count) {
    size_t at = 0;
    while (at < count && strncmp(spaces[at].space.name, space->name, sizeof space->name) != 0)
        at++;
    return at;
}

static tp_arena *arena_of(const tpi_kokkos_space *space) {
    size_t count = TPI_ACQUIRE(space_count), at = find_space(space, count);
    if (at < count)
        return spaces[at].arena;
    pthread_mutex_lock(&mutex);
    at = find_space(space, space_count);
    if (at == space_count && at < MAX_SPACES) {
        spaces[at].space = *space;
        spaces[at].arena = create_arena(space);
        TPI_PUBLISH(space_count, at + 1);
    }
    pthread_mutex_unlock(&mutex);
    return at < MAX_SPACES ? spaces[at].arena : NULL;
}

CALLBACK(allocate_data, tpi_kokkos_space space, const char *label, const void *block,
         uint64_t bytes) {
    FORWARD(allocate_data, (space, label, block, bytes));
    tp_arena *arena = block ? arena_of(&space) : NULL;
    if (!arena)
        return;
    char timer[LABEL_BYTES] = "View: ";
    strncat(timer, label && *label ? label : "(unnamed)", sizeof timer - sizeof "View: ");
    bool may_fence = tpi_kokkos_allow_fence(false);
    void *scope = TPI_LOAD(tp_private_on) ? tp_private_begin_text(timer) : NULL;
    /* Kokkos does not report every free, so an address may come again. */
    if (tp_arena_track(arena, block, bytes) != TP_OK && tp_arena_untrack(arena, block) == TP_OK)
        tp_arena_track(arena, block, bytes);
    if (scope)
        tp_private_end_scope(scope);
    tpi_kokkos_allow_fence(may_fence);
}

CALLBACK(deallocate_data, tpi_kokkos_space space, const char *label, const void *block,
         uint64_t bytes) {
    tp_arena *arena = block ? arena_of(&space) : NULL;
    if (arena)
        tp_arena_untrack(arena, block);
    FORWARD(deallocate_data, (space, label, block, bytes));
}
