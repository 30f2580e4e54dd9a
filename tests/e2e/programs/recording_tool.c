/* Prints the calls that it gets. It stands in for a Kokkos tool, Caliper, libnvToolsExt and an NVTX
 * tool. Like the real Kokkos tools it is not thread-safe, and aborts on misuse. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef TAG
#define TAG "tool"
#endif

typedef struct space {
    char name[64];
} space;

static volatile int inside;
static int started, depth;

/* NVTX and ROCTX keep ranges by thread, so any number may call them at once. */
static void print(const char *what, const char *name) {
    printf(TAG ": %s%s%s\n", what, *name ? " " : "", name);
    fflush(stdout);
}

static void say(const char *what, const char *name) {
    if (inside++)
        abort();
    print(what, name);
    inside--;
}

static void say_block(const char *what, const space *where, const char *label, uint64_t bytes) {
    char text[256];
    snprintf(text, sizeof text, "%s %s %llu", where->name, label, (unsigned long long)bytes);
    say(what, text);
}

void kokkosp_init_library(int place, uint64_t version, uint32_t count, void *devices) {
    (void)version, (void)count, (void)devices;
    if (started++)
        abort();
    say("init", place ? "chained" : "");
}

void kokkosp_finalize_library(void) {
    if (depth || !started--)
        abort();
    say("finalize", "");
}

void kokkosp_push_profile_region(const char *name) {
    depth++;
    say("push", name);
    if (strcmp(name, "fatal to the tool") == 0)
        exit(7);
}

void kokkosp_pop_profile_region(void) {
    if (!depth--)
        abort();
    say("pop", "");
}

void kokkosp_allocate_data(space where, const char *label, const void *block, uint64_t bytes) {
    (void)block;
    say_block("allocate", &where, label, bytes);
}

void kokkosp_deallocate_data(space where, const char *label, const void *block, uint64_t bytes) {
    (void)block;
    say_block("deallocate", &where, label, bytes);
}

void kokkosp_profile_event(const char *name) {
    say("event", name);
}

void kokkosp_begin_parallel_for(const char *name, uint32_t device, uint64_t *id) {
    (void)device;
    *id = 41;
    say("for", name);
}

void kokkosp_end_parallel_for(uint64_t id) {
    if (id != 41)
        abort();
}

void kokkosp_create_profile_section(const char *name, uint32_t *id) {
    (void)name;
    *id = 42;
}

void kokkosp_stop_profile_section(uint32_t id) {
    say("stop section", id == 42 ? "42" : "with another id");
}

void cali_begin_region(const char *name) {
    say("cali_begin", name);
}

void cali_end_region(const char *name) {
    say("cali_end", name);
}

int nvtxRangePushA(const char *name) {
    print("nvtx_push", name);
    return 0;
}

int nvtxRangePop(void) {
    print("nvtx_pop", "");
    return 0;
}

void nvtxMarkA(const char *name) {
    print("nvtx_mark", name);
}

int roctxRangePushA(const char *name) {
    print("roctx_push", name);
    return 0;
}

int roctxRangePop(void) {
    print("roctx_pop", "");
    return 0;
}

typedef void (*function)(void);

int InitializeInjectionNvtx2(const void *(*export_table)(uint32_t)) {
    const struct {
        size_t size;
        int (*module_table)(int, function ***, unsigned *);
    } *callbacks = export_table(1);
    function **table = NULL;
    unsigned size = 0;
    if (!callbacks->module_table(1, &table, &size) || size != 16)
        return 0;
    *table[2] = (function)nvtxMarkA;
    *table[9] = (function)nvtxRangePushA;
    *table[11] = (function)nvtxRangePop;
    return 1;
}
