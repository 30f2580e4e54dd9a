// One AMReX program for both profilers. test.then chooses what it does after its work.
#include <AMReX_CArena.H>
#include <AMReX_MultiFab.H>
#include <AMReX_ParmParse.H>

#ifdef HEADER_COMES_LAST
#include <tinyprof/amrex_adapter.hpp>
#endif

#include <fstream>

using namespace amrex;

static void recurse(int depth) {
    BL_PROFILE("recurse()")
    if (depth)
        recurse(depth - 1);
}

static void use_fabs() {
    BL_PROFILE_REGION("fabs");
    BoxArray boxes(Box(IntVect(0), IntVect(15)));
    boxes.maxSize(8);
    MultiFab field(boxes, DistributionMapping(boxes), 2, 1, MFInfo().SetTag("field[level=0]"));
    field.setVal(1.0);
    field.FillBoundary();
    Print() << "sum " << field.sum(0) << "\n";
}

static void use_variables() {
    BL_PROFILE_VAR_NS("shared by the team", shared);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 4; i++) {
        BL_PROFILE_VAR_START(shared);
        BL_PROFILE_VAR_STOP(shared);
    }
    for (int level = 0; level < 2; level++) {
        BL_PROFILE_VAR("level " + std::to_string(level), timer);
        BL_PROFILE_REGION("levels");
        recurse(level + 2);
    }
    BL_PROFILE_SYNC_TIMED("sync");
}

static void work(Arena &own) {
    BL_PROFILE("main()");
    use_fabs();
    use_variables();
    for (int i = 1; i <= 3; i++) {
        BL_PROFILE("allocate");
        own.free(own.alloc(100 * i * i * i));
    }
    BL_PROFILE("leak");
    static_cast<void>(own.alloc(1 << 24));
}

#ifdef HEADER_COMES_LAST
static void use_supplied_memory() {
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = [](void *, std::size_t bytes) { return The_Pinned_Arena()->alloc(bytes); };
    memory.release = [](void *, void *chunk, std::size_t) { The_Pinned_Arena()->free(chunk); };
    tinyprof::amrex_arena supplied("supplied", memory, The_Pinned_Arena()->arenaInfo());
    FArrayBox fab(Box(IntVect(0), IntVect(7)), 1, &supplied);
    fab.setVal<RunOn::Host>(2.0);
    Print() << "supplied sum " << fab.sum<RunOn::Host>(0) << "\n";
}
#endif

static void report_while_holding_fabs(bool dies) {
    BoxArray boxes(Box(IntVect(0), IntVect(127)));
    MultiFab held(boxes, DistributionMapping(boxes), 2, 0, MFInfo().SetTag("held"));
    held.setVal(1.0);
    if (dies)
        Abort("on purpose");
    ParmParse("tiny_profiler").add("output_file", std::string("late.txt"));
    BL_PROFILE_TINY_FLUSH();
}

static void finish(const std::string &then) {
    BL_PROFILE("finish");
    if (then == "abort")
        Abort("on purpose");
    if (then == "segfault")
        *static_cast<volatile int *>(nullptr) = 1; // NOLINT(clang-analyzer-core.NullDereference)
    if (then == "hold" || then == "hold and abort")
        report_while_holding_fabs(then != "hold");
    if (then == "count") {
        std::vector<int> counts{-1};
        ParmParse("test").queryarr("counts", counts);
        Print() << "last count " << counts.back() << "\n";
    }
    if (then == "pin")
        The_Pinned_Arena()->free(The_Pinned_Arena()->alloc(3 << 20));
    if (then == "list")
        TinyProfiler::PrintCallStack(OutStream());
    if (then == "rename")
        ParmParse("tiny_profiler").add("output_file", std::string("late.txt"));
    if (then == "misuse") {
        TinyProfiler twice("twice");
        twice.start();
    }
#ifdef HEADER_COMES_LAST
    tinyprof::attach_to_amrex();
    int value = 0;
    if (then == "supply")
        use_supplied_memory();
    if (then == "read")
        tp_params_int(tp_params_global(), "test.ours", &value);
#endif
}

static void set_from_code() {
    ParmParse("tiny_profiler").add("print_threshold", 0.0);
    ParmParse("tiny_profiler").add("profile_file", std::string("p.json"));
}

// Gives whether to run again.
static bool run(int argc, char **argv, std::ostream &stream) {
    Initialize(argc, argv, true, MPI_COMM_WORLD, set_from_code, stream);
    std::string then;
    ParmParse("test").query("then", then);
    CArena own;
    own.registerForProfiling("Own Memory");
    work(own);
    if (then == "flush") {
        BL_PROFILE_TINY_FLUSH();
    }
    try {
        finish(then);
    } catch (const RuntimeError &) {
        Print() << "caught\n";
    }
    Finalize();
    return then == "repeat";
}

int main(int argc, char **argv) {
    std::ofstream stream("amrex.out");
    if (run(argc, argv, stream))
        run(argc, argv, stream);
}
