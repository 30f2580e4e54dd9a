// Checks <tinyprof.hpp> from the inside, and leaves timers and arenas for the test to read.
#include <tinyprof.hpp>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::_Exit(1);
    }
}

template <class Exception, class Action> static bool throws(const char *words, Action action) {
    try {
        action();
    } catch (const Exception &caught) {
        return std::string(caught.what()).find(words) != std::string::npos;
    }
    return false;
}

static void throw_through_every_guard() {
    TP_FUNCTION();
    TP_SCOPE("macro");
    const tinyprof::scope guard(std::string("guard"));
    const tinyprof::region region("region");
    const tinyprof::timer timer("timer");
    throw std::runtime_error("thrown");
}

static void named_by_caller(const std::string &name) {
    TP_SCOPE(name);
    TP_BEGIN(name + "!");
    TP_END(name + "!");
    TP_REGION_BEGIN(name);
    TP_REGION_END(name);
}

static void timers() {
    CHECK(throws<std::runtime_error>("thrown", throw_through_every_guard));
    named_by_caller("a");
    named_by_caller("b");
    tinyprof::timer manual("manual", false);
    for (int i = 0; i < 3; i++) {
        manual.start();
        manual.stop();
        manual.stop();
    }
    manual.start();
    const tp_path *here = tp_current_path();
    std::thread([here] {
        const tinyprof::adoption under(here);
        TP_SCOPE("worker");
    }).join();
    CHECK(tinyprof::timer_totals("manual").calls == 4);
    CHECK(tinyprof::timer_totals("manual").seconds > 0);
    CHECK(tinyprof::timer_totals("never").calls == 0);
}

static void parameters() {
    using tinyprof::error;
    const tinyprof::params app("app");
    CHECK(app.get<std::string>("name") == "two words");
    CHECK(app.get("absent", "fallback") == "fallback");
    CHECK(app.get<long long>("big") == 5000000000LL);
    CHECK(tinyprof::params().view("app").get("flag", false));
    CHECK((app.get<std::vector<int>>("sizes") == std::vector<int>{4, -8, 6}));
    CHECK((app.get<std::vector<float>>("sizes") == std::vector<float>{4, -8, 6}));
    CHECK((app.get<std::vector<bool>>("flags") == std::vector<bool>{true, false}));
    CHECK((app.get<std::vector<std::string>>("mixed") == std::vector<std::string>{"1", "b c"}));

    std::vector<int> kept{7};
    CHECK(!app.query("absent", kept));
    CHECK(throws<error>("inputs:6", [&] { app.query("mixed", kept); }));
    CHECK(kept == std::vector<int>{7});
    CHECK(throws<error>("inputs:2: app.big", [&] { app.get<int>("big"); }));
    CHECK(throws<error>("\"-8\"", [&] { app.get<std::vector<std::size_t>>("sizes"); }));
    CHECK(throws<error>("out of range", [&] { app.get<float>("vast"); }));
    CHECK(throws<error>("app.stpes", [&] { app.get<int>("steps"); }));
}

struct alignas(512) page {
    char bytes[512];
};

static void memory() {
    TP_SCOPE("memory");
    const tinyprof::arena first("first"), second("second");
    CHECK(throws<tinyprof::error>("first", [] { const tinyprof::arena again("first"); }));
    {
        std::vector<page, tinyprof::allocator<page>> pages(3, page(), first), others(second);
        CHECK(reinterpret_cast<std::uintptr_t>(pages.data()) % alignof(page) == 0);
        CHECK(first.stat(TP_STAT_LIVE_BYTES) == 3 * sizeof(page));
        CHECK(pages.get_allocator() != others.get_allocator());
        pages.swap(others);
        using pair = std::pair<const int, int>;
        std::map<int, int, std::less<int>, tinyprof::allocator<pair>> nodes(second);
        nodes[1] = nodes[2] = 0;
        CHECK(second.stat(TP_STAT_ALLOCS) == 2);
        tp_arena_set(second, TP_OPTION_LIMIT, 4096);
        CHECK(throws<std::bad_alloc>("second", [&] { pages.resize(100); }));
    }
#if __cplusplus >= 201703L
    tinyprof::memory_resource resource(first), same(first), other(second);
    CHECK(resource == same && resource != other);
    {
        const std::pmr::vector<double> numbers(100, &resource);
        CHECK(first.stat(TP_STAT_LIVE_BYTES) == 800);
        CHECK(throws<std::bad_alloc>("second", [&] { std::pmr::vector<char>(9999, &other); }));
    }
#endif
    CHECK(first.stat(TP_STAT_LIVE_BYTES) + second.stat(TP_STAT_LIVE_BYTES) == 0);
}

int main(int argc, char **argv) try {
    const tinyprof::run run(argc, argv);
    CHECK(run.status() == TP_OK);
    { const tinyprof::run joins_and_leaves; }
    timers();
    parameters();
    memory();
} catch (const std::exception &caught) {
    check(false, caught.what());
}
