// A Kokkos program that knows nothing of tinyprof, unless it is built with OWN_RUN: 1 starts that
// run before Kokkos and ends it after, and 2 does both inside. WITH_MPI makes it an MPI program.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>
#ifdef OWN_RUN
#include <tinyprof.h>
#else
#define OWN_RUN 0
#define TP_SCOPE(name)
#endif
#ifdef WITH_MPI
#include <mpi.h>
#endif

namespace {

constexpr int cells = 1000;

void step(const Kokkos::View<double *> &field, uint32_t section) {
    Kokkos::Profiling::pushRegion("step");
    const Kokkos::View<double *> flux("flux", 2 * cells);
    Kokkos::parallel_for(
        "fill", cells, KOKKOS_LAMBDA(int i) { field(i) = flux(i) + i; });
    Kokkos::Profiling::startSection(section);
    Kokkos::Profiling::popRegion();

    Kokkos::Profiling::pushRegion("check");
    Kokkos::Profiling::stopSection(section);
    double sum = 0;
    Kokkos::parallel_reduce(
        "sum", cells, KOKKOS_LAMBDA(int i, double &part) { part += field(i); }, sum);
    std::printf("sum %.0f\n", sum);
    Kokkos::Profiling::popRegion();
}

struct Half {};

template <class Real> struct Force {
    void operator()(int) const {}
    void operator()(Half, int) const {}
};

void launch_unnamed(int count) {
    double sum = 0;
    for (int i = 0; i < 2; i++)
        Kokkos::parallel_for(count, Force<double>());
    Kokkos::parallel_for(count, Force<float>());
    Kokkos::parallel_for(Kokkos::RangePolicy<Half>(0, count), Force<float>());
    Kokkos::parallel_for(count, KOKKOS_LAMBDA(int){});
    Kokkos::parallel_reduce(count, KOKKOS_LAMBDA(int, double &){}, sum);
    for (const char *label : {"f", "1D", "2D sweep", "4step/2"})
        Kokkos::parallel_for(label, count, Force<double>());
}

void solve() {
    TP_SCOPE("own");
    uint32_t section = 0;
    Kokkos::Profiling::createProfileSection("across", &section);
    const Kokkos::View<double *> field("temperature", cells);
    for (int i = 0; i < 3; i++)
        step(field, section);
    Kokkos::parallel_scan(
        "prefix", cells, KOKKOS_LAMBDA(int i, double &part, bool) { part += field(i); });
    Kokkos::deep_copy(field, 0.0);
    Kokkos::Profiling::destroyProfileSection(section);
}

} // namespace

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
#if OWN_RUN == 1
    tp_initialize(argc, argv);
#endif
    Kokkos::initialize(argc, argv);
#if OWN_RUN == 2
    tp_initialize(argc, argv);
#endif
    solve();
    if (std::getenv("UNNAMED"))
        launch_unnamed(cells);
    if (std::getenv("EXTRA_POP"))
        Kokkos::Profiling::popRegion();
#if OWN_RUN == 2
    tp_finalize();
#endif
    Kokkos::finalize();
#if OWN_RUN == 1
    tp_finalize();
#endif
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
}
