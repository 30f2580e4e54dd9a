#include "addons/preload/amrex_memory.h"

#include "base/compiler.h"
#include "tinyprof/amrex_run.h"

/* An object starts with the address of the third word of its class's table. */
static bool is_pool(const tpi_amrex *amrex, const void *arena) {
    return arena && amrex->pool_class && amrex->pool_held &&
           *(void **const *)arena == (void **)amrex->pool_class + 2;
}

/* AMReX gives the total only through an inline function, so the vendor's library is asked. */
static void ask_device(const tpi_amrex *amrex, tp_private_amrex_memory *memory) {
    void *ask = amrex->cuda_memory ? amrex->cuda_memory : amrex->hip_memory;
    size_t free = 0, total = 0;
    if (!ask || (__extension__(int (*)(size_t *, size_t *)) ask)(&free, &total) != 0)
        return;
    memory->device_total = total;
    memory->device_free = free;
    if (amrex->device_ranks)
        memory->device_ranks = TPI_AMREX_CALL(amrex, device_ranks, int, void)();
}

void tpi_amrex_ask_of_memory(const tpi_amrex *amrex) {
    void *const getters[] = {amrex->device_arena, amrex->managed_arena, amrex->pinned_arena,
                             amrex->comms_arena};
    tp_private_amrex_memory memory = {0};
    for (size_t i = 0; i < TPI_COUNT(getters); i++) {
        const void *arena = getters[i] ? (__extension__(void *(*)(void)) getters[i])() : NULL;
        if (!is_pool(amrex, arena))
            continue;
        memory.pools[i].address = arena;
        memory.pools[i].held = TPI_AMREX_CALL(amrex, pool_held, size_t, const void *)(arena);
    }
    if (amrex->device)
        ask_device(amrex, &memory);
    tp_private_amrex()->note_memory(&memory);
}
