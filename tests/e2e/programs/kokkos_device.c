/* Drives its Kokkos tool as a Kokkos with a CUDA device does, over device_queue.h. With an
 * argument, its kernels claim to run on the host. It prints how often it fenced, for itself and for
 * the tool. */
#include "device_queue.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct actions {
    void (*fence)(uint32_t device);
    void (*others[31])(void);
} actions;
typedef struct space {
    char name[64];
} space;

static void *tool;
static bool settings[256] = {true}, is_locked;
static int own_fences, tool_fences;
#define TELL(name, ...) ((void (*)(__VA_ARGS__))dlsym(tool, "kokkosp_" #name))

static void fence_for_tool(uint32_t device) {
    (void)device;
    if (is_locked) /* Kokkos would wait for ever */
        abort();
    tool_fences++;
    queue_wait();
}

static void fence_if_asked(void) {
    own_fences += settings[0];
    if (settings[0])
        queue_wait();
}

static void kernel(const char *name, uint32_t device, double seconds) {
    uint64_t id = 0;
    fence_if_asked();
    TELL(begin_parallel_for, const char *, uint32_t, uint64_t *)(name, device, &id);
    is_locked = true;
    TELL(allocate_data, space, const char *, void *, uint64_t)((space){"Cuda"}, "scratch", &id, 8);
    is_locked = false;
    queue_launch(seconds);
    fence_if_asked();
    TELL(end_parallel_for, uint64_t)(id);
}

int main(int argc, char **argv) {
    (void)argv;
    const char *list = getenv("KOKKOS_TOOLS_LIBS");
    char first[4096];
    if (!list || sscanf(list, "%4095[^;]", first) != 1 || !(tool = dlopen(first, RTLD_NOW)))
        return 1;
    queue_start();
    TELL(init_library, int, uint64_t, uint32_t, void *)(0, 20240906, 0, NULL);
    TELL(request_tool_settings, uint32_t, bool *)(1, settings);
    TELL(provide_tool_programming_interface, uint32_t, actions)
    (1, (actions){.fence = fence_for_tool});
    for (int step = 0; step < 51; step++) {
        TELL(push_profile_region, const char *)("step");
        kernel("push", argc > 1 ? 0 : 2U << 24, 0.004);
        TELL(push_profile_region, const char *)("copy");
        queue_wait();
        TELL(pop_profile_region, void)();
        TELL(pop_profile_region, void)();
    }
    printf("fences: %d %d\n", own_fences, tool_fences);
    fflush(stdout);
    TELL(finalize_library, void)();
    return 0;
}
