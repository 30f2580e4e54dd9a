// Radioactive decay, with parameters, timers and arena memory.
#include <tinyprof.hpp>

#include <cstdio>
#include <numeric>

static void simulate() {
    TP_SCOPE("main");
    const tinyprof::params decay("decay");
    const auto title = decay.get("title", "untitled");
    const auto rates = decay.get<std::vector<double>>("rates"); // throws if it is missing
    const auto cells = decay.get<std::size_t>("cells", 100);
    const int steps = decay.get("steps", 1);

    const tinyprof::arena field("field");
    tinyprof::memory_resource memory(field);
    std::pmr::vector<double> amount(cells * rates.size(), 1.0, &memory);
    for (int step = 0; step < steps; step++) {
        TP_SCOPE("step");
        for (std::size_t i = 0; i < amount.size(); i++)
            amount[i] *= 1 - rates[i / cells];
        tp_step();
    }
    const auto [calls, seconds] = tinyprof::timer_totals("step");
    std::printf("%s: %.3f left after %lld steps, %.2e s\n", title.c_str(),
                std::accumulate(amount.begin(), amount.end(), 0.0), calls, seconds);
}

int main(int argc, char **argv) {
    const tinyprof::run run(argc, argv); // reports when main returns
    if (!run)
        return 1;
    try {
        simulate();
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
