// For AMReX applications that compile in share/tinyprof/tinyprof_amrex.cpp.
#ifndef TINYPROF_AMREX_ADAPTER_HPP
#define TINYPROF_AMREX_ADAPTER_HPP

#include "amrex.h"
#include "arena.hpp"

#include <AMReX.H>
#include <AMReX_Arena.H>

#include <cstddef>
#include <string>

namespace tinyprof {

// Starts the run from AMReX's parameters; amrex::Finalize ends it. Call it after amrex::Initialize
// if AMReX was built without its TinyProfiler. Otherwise that has been done, and this does nothing.
void attach_to_amrex();

// A tinyprof arena for MFInfo().SetArena(&arena). It must outlive its MultiFabs.
class amrex_arena final : public amrex::Arena {
public:
    explicit amrex_arena(const std::string &name) : arena_(name) { arena_info.SetCpuMemory(); }
    // Over device or pinned memory; `info` tells AMReX which.
    amrex_arena(const std::string &name, const tp_memory &memory, const amrex::ArenaInfo &info)
        : arena_(name, memory) {
        arena_info = info;
    }

    // A refusal ends in amrex::Abort, as in AMReX's own arenas, whose callers expect no null.
    void *alloc(std::size_t bytes) override {
        void *block = tp_arena_alloc_aligned(arena_, align_size, bytes);
        if (!block)
            amrex::Abort(tp_last_error());
        return block;
    }
    void free(void *block) override { tp_arena_free(arena_, block); }

    // For the C functions.
    tp_arena *handle() const noexcept { return arena_; }

private:
    arena arena_;
};

} // namespace tinyprof
#endif
