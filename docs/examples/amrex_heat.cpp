// An AMReX application that solves the heat equation, with its state in a tinyprof arena.
#include <AMReX_Geometry.H>
#include <AMReX_MultiFab.H>
#include <AMReX_ParmParse.H>
#include <AMReX_Print.H>

#include <tinyprof/amrex_adapter.hpp>

using namespace amrex;

static void advance(MultiFab &u, const Periodicity &periodicity) {
    BL_PROFILE("advance");
    u.FillBoundary(periodicity);
    MultiFab change(u.boxArray(), u.DistributionMap(), 1, 0); // in The_Arena()
#pragma omp parallel
    for (MFIter box(u, true); box.isValid(); ++box) {
        BL_PROFILE("stencil");
        const auto in = u.const_array(box);
        const auto out = change.array(box);
        ParallelFor(box.tilebox(), [=](int i, int j, int k) {
            out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) +
                           in(i, j, k - 1) + in(i, j, k + 1) - 6 * in(i, j, k);
        });
    }
    MultiFab::Saxpy(u, 0.1, change, 0, 0, 1, 0);
}

static void simulate() {
    BL_PROFILE("main");
    int n_cell = 32, max_grid_size = 16, steps = 10;
    const ParmParse heat("heat");
    heat.query("n_cell", n_cell);
    heat.query("max_grid_size", max_grid_size);
    heat.query("steps", steps);

    BoxArray boxes(Box(IntVect(0), IntVect(n_cell - 1)));
    boxes.maxSize(max_grid_size);
    tinyprof::amrex_arena state("state");
    MultiFab u(boxes, DistributionMapping(boxes), 1, 1, MFInfo().SetArena(&state));
    u.setVal(0.0);
    u.setVal(1.0, Box(IntVect(0), IntVect(3)), 0, 1);

    for (int step = 0; step < steps; step++) {
        advance(u, Periodicity(IntVect(n_cell)));
        tp_step();
    }
    Print() << "total heat " << u.sum(0) << "\n";
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape): AMReX prints a backtrace
    Initialize(argc, argv);       // also starts tinyprof
    simulate();
    Finalize(); // also reports
}
