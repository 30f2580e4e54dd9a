// Holds 8, 4 and 2 MiB in large blocks and 16 MiB in small ones, after 12 MiB that it gave back.
#include <array>
#include <cstdlib>
#include <list>
#include <memory>
#include <vector>

namespace mesh {
struct alignas(256) Tile {
    char bytes[2 << 20];
};

struct Grid {
    std::vector<double> cells;
    std::unique_ptr<char[]> flags;
    std::unique_ptr<Tile> tile;
    std::list<std::array<char, 1008>> particles;

    __attribute__((noinline)) void refine() {
        cells.resize(1 << 20);
        cells[0] = 1;
    }
    __attribute__((noinline)) void mark() { flags.reset(new char[4 << 20]); }
    __attribute__((noinline)) void cut() { tile = std::make_unique<Tile>(); }
    __attribute__((noinline)) void seed(int count) {
        for (int i = 0; i < count; i++)
            particles.emplace_back();
    }
};
} // namespace mesh

int main() {
    {
        mesh::Grid trial;
        trial.refine();
        trial.mark();
    }
    static mesh::Grid grid;
    grid.refine();
    grid.mark();
    grid.cut();
    grid.seed(16 << 10);
}
