// Callbacks that throw through the library. With AS_TOOL, it is a tool that does so.
#include <cstdio>
#include <cstring>
#include <stdexcept>

#ifdef AS_TOOL

extern "C" void kokkosp_push_profile_region(const char *name) {
    if (std::strcmp(name, "bad") == 0)
        throw std::runtime_error("push");
    std::printf("tool: push %s\n", name);
}

extern "C" void kokkosp_finalize_library() {
    std::puts("tool: finalize");
}

#else

#include <thread>
#include <tinyprof.h>

static const char *throwing = "";

static void maybe_throw(const char *callback) {
    if (std::strcmp(callback, throwing) == 0)
        throw std::runtime_error(callback);
}

template <class Action> static void attempt(Action action) {
    try {
        action();
    } catch (const std::runtime_error &error) {
        std::printf("caught: %s\n", error.what());
    }
}

static void use_supplied_memory() {
    constexpr size_t bytes = 20 << 20;
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = [](void *, size_t n) { return maybe_throw("acquire"), ::operator new(n); };
    memory.release = [](void *, void *p, size_t) { ::operator delete(p), maybe_throw("release"); };
    memory.zero = [](void *, void *, size_t) { maybe_throw("zero"); };
    memory.copy = [](void *, void *, const void *, size_t) { maybe_throw("copy"); };
    tp_arena *arena = tp_arena_create_over("pinned", &memory);
    tp_arena_set(arena, TP_OPTION_LIMIT, bytes + 100);
    tp_arena_set(arena, TP_OPTION_RELEASE_THRESHOLD, 0);
    void *small = tp_arena_alloc(arena, 100);
    for (const char *callback : {"acquire", "zero", "release"}) {
        throwing = callback;
        attempt([&] { tp_arena_free(arena, tp_arena_calloc(arena, 1, bytes)); });
    }
    throwing = "copy";
    attempt([&] { tp_arena_realloc(arena, small, bytes); });
    throwing = "";
    tp_arena_alloc(arena, bytes);
    std::printf("arena: %zu live\n", tp_arena_stat(arena, TP_STAT_LIVE_BYTES) - bytes);
    tp_arena_destroy(arena);
    std::printf("arena: %zu held\n", tp_arena_stat(arena, TP_STAT_RESIDENT_BYTES));
}

static void time_once(const char *name) {
    attempt([&] { tp_begin(name); });
    tp_end(name);
}

int main(int argc, char **argv) {
    tp_initialize(argc, argv);
    use_supplied_memory();
    time_once("bad");
    time_once("same_thread");
    std::thread(time_once, "bad").join();
    time_once("other_thread");
    return tp_finalize();
}

#endif
