// AMReX's TinyProfiler and profiled CArena as a contestant.
#include <AMReX_Config.H>
#undef AMREX_USE_SIMD // its headers need a library that conda-forge's package lacks

#include <AMReX.H>
#include <AMReX_BLProfiler.H>
#include <AMReX_CArena.H>

#define TIMED(literal) BL_PROFILE(literal)
#include "workloads.h"

static amrex::CArena *arena;

static inline void timed_by_name(int i) {
    BL_PROFILE(names[i]);
}

static inline void *take(size_t bytes) {
    return arena->alloc(bytes);
}

static inline void give(void *block) {
    arena->free(block);
}

int main(int argc, char **argv) {
    const char *name = argv[argc - 1];
    amrex::Initialize(argc, argv);
    arena = new amrex::CArena;
    arena->registerForProfiling("bench");
    run_workload(name);
    amrex::Finalize();
}
