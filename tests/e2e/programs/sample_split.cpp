// Spends known CPU times in a member, a template and an OpenMP region.
#include "sample_work.h"

namespace mesh {
struct Grid {
    __attribute__((noinline)) double refine(double seconds) { return use_cpu(seconds, salt); }
    unsigned salt = 1;
};

template <typename Real> __attribute__((noinline)) Real smooth(Real seconds) {
    Real used = 0;
#pragma omp parallel num_threads(2) reduction(+ : used)
    used += use_cpu(seconds / 2, 2);
    return used;
}
} // namespace mesh

int main() {
    printf("mesh::Grid::refine %f\n", mesh::Grid().refine(0.2));
    printf("mesh::smooth<double> %f\n", mesh::smooth(0.5));
}
