#include "support/run.h"

#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/run/snapshot.h"
#include "core/timer/level.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

tp_status start_run(const char *params) {
    char text[2048];
    snprintf(text, sizeof text,
             "tiny_profiler.output_file = /dev/null\ntiny_profiler.signals = false\n%s", params);
    setenv("TINYPROF_PARAMS", text, 1);
    return tp_initialize(0, NULL);
}

void start_fake_run(const char *params) {
    tpi_clock_fake_advance(0);
    ck_assert_msg(start_run(params) == TP_OK, "%s", tp_last_error());
    /* A real clock that is not the counter would keep every timer off the hot path. */
    tpi_detour_set(TPI_DETOUR_SLOW_CLOCK, false);
    tpi_levels_stop();
}

void pass_ms(double milliseconds) {
    tpi_clock_fake_advance((int64_t)(milliseconds * 1e6));
}

const tpi_profile *snapshot(void) {
    static tpi_profile profile;
    tpi_profile_release(&profile);
    if (!tpi_snapshot(&profile, false))
        ck_abort_msg("no snapshot");
    return &profile;
}

static bool has_path(const tpi_profile *profile, size_t row, const char *path, size_t length) {
    for (; row != TPI_NONE; row = profile->timers[row].parent) {
        size_t name = strlen(profile->timers[row].name);
        if (name > length || memcmp(path + length - name, profile->timers[row].name, name) != 0)
            return false;
        length -= name;
        if (profile->timers[row].parent != TPI_NONE && (!length || path[--length] != '/'))
            return false;
    }
    return length == 0;
}

const tpi_timer *find_timer(const tpi_profile *profile, const char *path) {
    for (size_t row = 0; row < profile->timer_count; row++)
        if (has_path(profile, row, path, strlen(path)))
            return &profile->timers[row];
    return NULL;
}

_Noreturn static void missing(const char *what, const char *name) {
    ck_abort_msg("there is no %s \"%s\"", what, name);
    abort();
}

const tpi_timer *timer_at(const tpi_profile *profile, const char *path) {
    const tpi_timer *timer = find_timer(profile, path);
    if (!timer)
        missing("timer", path);
    return timer;
}

const tpi_timer *flat_row(const tpi_flat *flat, const char *name) {
    for (size_t i = 0; i < flat->count; i++)
        if (strcmp(flat->rows[i].name, name) == 0)
            return &flat->rows[i];
    missing("flat row", name);
}

const tpi_arena_figures *arena_named(const tpi_profile *profile, const char *name) {
    for (size_t i = 0; i < profile->arena_count; i++)
        if (strcmp(profile->arenas[i].name, name) == 0)
            return &profile->arenas[i];
    missing("arena", name);
}

const tpi_site *site_at(const tpi_profile *profile, const char *arena, const char *path) {
    const tpi_arena_figures *figures = arena_named(profile, arena);
    for (size_t i = 0; i < figures->site_count; i++)
        if (has_path(profile, figures->sites[i].timer, path, strlen(path)))
            return &figures->sites[i];
    missing("site", path);
}

const tpi_usage *usage_by_name(const tpi_profile *profile, const char *arena, const char *name) {
    const tpi_arena_figures *figures = arena_named(profile, arena);
    for (size_t i = 0; i < figures->flat_count; i++)
        if (strcmp(figures->flat[i].name, name) == 0)
            return &figures->flat[i].usage;
    missing("name in the arena", name);
}

typedef struct task {
    pthread_t thread;
    void (*body)(int number);
    int number;
} task;

static void *run_task(void *argument) {
    const task *t = argument;
    t->body(t->number);
    return NULL;
}

void on_threads(int count, void (*body)(int number)) {
    task tasks[64];
    for (int i = 0; i < count; i++) {
        tasks[i] = (task){.body = body, .number = i};
        if (pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) != 0)
            ck_abort_msg("cannot start a thread");
    }
    for (int i = 0; i < count; i++)
        pthread_join(tasks[i].thread, NULL);
}

size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
