// Threads replace blocks at random, in more arenas than the preload has tables for. It prints each
// arena's allocations, frees and live bytes.
#include <AMReX.H>
#include <AMReX_BArena.H>

#include <cstdio>
#include <random>
#include <vector>

static void churn(amrex::Arena &arena, const std::string &name, int most_blocks) {
    long allocs = 0, frees = 0, live = 0;
#pragma omp parallel for num_threads(3) reduction(+ : allocs, frees, live)
    for (int seed = 0; seed < 3; seed++) {
        std::mt19937 random(seed);
        std::vector<std::pair<void *, long>> blocks(most_blocks);
        for (int i = 0; i < 10 * most_blocks; i++) {
            auto &block = blocks[random() % most_blocks];
            if (block.first) {
                arena.free(block.first);
                frees++;
                live -= block.second;
                block.first = nullptr;
            } else {
                block.second = 256 * long(1 + random() % 8);
                block.first = arena.alloc(block.second);
                allocs++;
                live += block.second;
            }
        }
    }
    std::printf("%s: %ld %ld %ld\n", name.c_str(), allocs, frees, live);
}

int main(int argc, char **argv) {
    amrex::Initialize(argc, argv);
    std::vector<amrex::BArena> arenas(20);
    void *unseen = arenas[0].alloc(256);
    for (int i = 0; i < 20; i++) {
        std::string name = "Own " + std::to_string(i);
        arenas[i].registerForProfiling(name);
        churn(arenas[i], name, i ? 50 : 3000);
    }
    arenas[0].free(unseen);

    arenas[0].deregisterFromProfiling();
    arenas[0].registerForProfiling("Own 20");
    churn(arenas[0], "Own 20", 50);
    amrex::Finalize();
}
