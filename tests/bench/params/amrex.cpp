// Usage: amrex FILE. Prints the keys that ParmParse loaded, and the CPU seconds that it took.
#include <AMReX_Config.H>
// conda-forge's build asks for a SIMD header that it does not ship.
#undef AMREX_USE_SIMD
#include <AMReX_ParmParse.H>

#include <cstdio>
#include <ctime>

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    std::clock_t start = std::clock();
    amrex::ParmParse::Initialize(0, nullptr, argv[1]);
    double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    std::printf("%zu %f 0\n", amrex::ParmParse().table().size(), seconds);
}
