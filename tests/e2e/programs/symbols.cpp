// Functions for test_symbols.py to name. It is never run.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

namespace mesh {
struct Grid {
    std::vector<double> cells;
    APART void refine(size_t count) {
        cells.resize(count); // the line of refine
        std::puts("refined");
    }
    APART bool operator<(const Grid &other) const { return cells[1] < other.cells[1]; }
    APART double operator()(size_t cell) const { return cells[cell]; }
    APART explicit operator unsigned long() const { return cells.size(); }
    APART std::string label() const { return std::string(cells.size(), 'x'); }
};

template <class T> APART std::vector<T> smooth(std::vector<T> values) {
#pragma omp parallel for
    for (size_t i = 0; i < values.size(); i++)
        values[i] /= 2;
    return values;
}

template <class Body> APART void each(size_t count, Body body) {
    for (size_t i = 0; i < count; i++)
        body(i);
}

template <class Table> APART size_t count_of(Table &table) {
    return table.size() + table.count({});
}

template <class T> APART Grid operator+(Grid grid, T more) {
    grid.cells[0] += more;
    return grid;
}

APART void push(Grid &grid) {
    each(grid.cells.size(), [&](size_t i) { grid.cells[i] *= 3; });
}
} // namespace mesh

namespace {
APART int hidden(int value) {
    return std::printf("%d", value) + 1;
}
} // namespace

int main(int argc, char **) {
    mesh::Grid grid, other;
    std::map<std::string, std::vector<std::string>> table;
    grid.refine(static_cast<size_t>(argc));
    other.cells = mesh::smooth(grid.cells);
    mesh::push(other);
    other = other + argc;
    return hidden(argc) + (grid < other) + static_cast<int>(grid(0)) +
           static_cast<int>(static_cast<unsigned long>(grid) + grid.label().size() +
                            mesh::count_of(table));
}
