/* Kokkos waits for each kernel by itself, unless only some steps are to be synchronized. Then the
 * core does it, with the fence that Kokkos offers its tools. */
#include "addons/kokkos/tool.h"

/* Kokkos's numbers for CUDA, HIP, OpenMP's targets, SYCL and OpenACC, in an id's highest byte. */
enum { DEVICE_KINDS = 1 << 2 | 1 << 3 | 1 << 4 | 1 << 7 | 1 << 8, KIND_SHIFT = 24 };

static void (*fence)(uint32_t device);
static bool fences_itself = true, has_device;

/* A fence would wait for ever inside a kernel that runs on the host, or under a lock of Kokkos's.
 */
static __thread bool may_fence;

bool tpi_kokkos_allow_fence(bool allowed) {
    bool before = may_fence;
    may_fence = allowed;
    return before;
}

static void synchronize(void *unused) {
    (void)unused;
    if (may_fence)
        fence(0);
}

static void lend(void) {
    if (tpi_kokkos_core && fence)
        tpi_kokkos_core->lend_device(synchronize, TPI_LOAD(has_device), fences_itself);
}

void tpi_kokkos_note_device(uint32_t id) {
    uint32_t kind = id >> KIND_SHIFT;
    if (kind >= 32 || !(DEVICE_KINDS >> kind & 1) || TPI_LOAD(has_device))
        return;
    TPI_STORE(has_device, true);
    lend();
}

void tpi_kokkos_stop_fences(void) {
    if (tpi_kokkos_core)
        tpi_kokkos_core->lend_device(NULL, false, false);
}

/* The first setting makes Kokkos wait for each kernel. The next tool may want that too, and does so
 * unless it says otherwise. */
CALLBACK(request_tool_settings, uint32_t count, bool *settings) {
    FORWARD(request_tool_settings, (count, settings));
    if (!count || !settings)
        return;
    fences_itself = !tpi_kokkos_core || !tpi_kokkos_core->draws_steps() ||
                    (tpi_next_is_loaded() && settings[0]);
    settings[0] = fences_itself;
    lend();
}

typedef struct actions {
    void (*fence)(uint32_t device);
    void (*others[31])(void);
} actions;

CALLBACK(provide_tool_programming_interface, uint32_t count, actions table) {
    FORWARD(provide_tool_programming_interface, (count, table));
    fence = count ? table.fence : NULL;
    may_fence = true;
    lend();
}
