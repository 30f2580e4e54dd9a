// Holds 32 MiB in large Views, about 16 MiB in small ones, and 2 MiB of its own.
#include <Kokkos_Core.hpp>

#include <vector>

int main(int argc, char **argv) {
    const Kokkos::ScopeGuard guard(argc, argv);
    const std::vector<char> own(2 << 20);
    std::vector<Kokkos::View<char *>> views;
    views.reserve(4 + 512);
    for (int i = 0; i < 4; i++)
        views.emplace_back("large", 8 << 20);
    for (int i = 0; i < 512; i++)
        views.emplace_back("small", 32 << 10);
    return *(const volatile char *)own.data();
}
