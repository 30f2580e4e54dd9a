// AMReX's profiled CArena as a contestant.
#include <AMReX_Config.H>
#undef AMREX_USE_SIMD // its headers need a library that conda-forge's package lacks

#include <AMReX.H>
#include <AMReX_CArena.H>

#include "workloads.h"

static amrex::CArena *arena;

static void *take(size_t bytes) {
    return arena->alloc(bytes);
}

static void give(void *block) {
    arena->free(block);
}

// As AMReX's PODVector grows.
static void *enlarge(void *block, size_t bytes, size_t new_bytes) {
    void *larger = arena->alloc_in_place(block, new_bytes, new_bytes).first;
    if (larger != block) {
        memcpy(larger, block, bytes);
        arena->free(block);
    }
    return larger;
}

static size_t held_now() {
    return arena->heap_space_used();
}

int main(int argc, char **argv) {
    const char *name = argv[argc - 1];
    amrex::Initialize(argc, argv);
    arena = new amrex::CArena;
    arena->registerForProfiling("bench");
    run_workload(name);
    amrex::Finalize();
}
