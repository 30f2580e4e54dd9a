// Allocates on a second thread until std::bad_alloc ends the program.
#include <tinyprof.hpp>

#include <list>
#include <sys/resource.h>
#include <thread>
#include <vector>

int main(int argc, char **argv) {
    tinyprof::run run(argc, argv);
    const rlimit cap = {256 << 20, 256 << 20};
    setrlimit(RLIMIT_AS, &cap);
    std::thread([] {
        TP_SCOPE("refine");
        for (std::list<std::vector<char>> blocks;; blocks.back().reserve(1 << 16))
            blocks.emplace_back();
    }).join();
}
