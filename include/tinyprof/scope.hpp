// Timers as C++ objects. They need C++11, and neither throw nor need exceptions.
#ifndef TINYPROF_SCOPE_HPP
#define TINYPROF_SCOPE_HPP

#include "timer.h"

#include <atomic>
#include <cstddef>
#include <cstdio>
#include <string>
#include <utility>

namespace tinyprof {
namespace detail {

inline bool is_on() noexcept {
#ifdef TP_DISABLE
    return false;
#else
    return TP_PRIVATE_ON() != 0;
#endif
}

struct immovable {
    immovable() = default;
    immovable(const immovable &) = delete;
    immovable &operator=(const immovable &) = delete;
};

// The objects whose timers this thread has started, outermost first. An OpenMP team may share one
// object, so this cannot be kept in it. The library folds timers that are deeper than this.
struct running_timers {
    struct entry {
        const void *owner;
        void *scope;
    };
    entry entries[256];
    std::size_t count;

    entry *find(const void *owner) noexcept {
        for (std::size_t i = count; i-- > 0;)
            if (entries[i].owner == owner)
                return &entries[i];
        return nullptr;
    }
};

inline running_timers &running() noexcept {
    static thread_local running_timers timers;
    return timers;
}

// A loop that repeats the mistake gets one warning.
inline void warn_of_second_start(const char *name) noexcept {
    static std::atomic<bool> warned{false};
    if (!warned.exchange(true))
        std::fprintf(stderr, "tinyprof: timer \"%.400s\" was started while running; ignored\n",
                     name);
}

// `slot` is null unless `name` is a literal.
inline void start(const void *owner, unsigned *slot, const char *name) noexcept {
    if (!is_on())
        return;
    running_timers &timers = running();
    if (timers.find(owner))
        return warn_of_second_start(name);
    if (timers.count == sizeof timers.entries / sizeof timers.entries[0])
        return;
    if (void *scope = slot ? tp_private_begin_literal(slot, name) : tp_private_begin_text(name))
        timers.entries[timers.count++] = {owner, scope};
}

inline void stop(const void *owner) noexcept {
#ifdef TP_DISABLE
    (void)owner;
#else
    running_timers &timers = running();
    running_timers::entry *found = timers.find(owner);
    if (!found)
        return;
    void *scope = found->scope;
    for (--timers.count; found != timers.entries + timers.count; ++found)
        found[0] = found[1];
    tp_private_end_open(scope);
#endif
}

} // namespace detail

// Times its own life, however the block is left. TP_SCOPE is faster for a literal.
class scope : detail::immovable {
public:
    explicit scope(const char *name) noexcept
        : open_(detail::is_on() ? tp_private_begin_text(name) : nullptr) {}
    explicit scope(const std::string &name) noexcept : scope(name.c_str()) {}
    ~scope() {
        if (open_)
            tp_private_end_open(open_);
    }

private:
    void *open_;
};

// Likewise for the timer "REG::name", which has tables of its own in AMReX's report.
class region : scope {
public:
    explicit region(const char *name) : region(std::string(name ? name : "")) {}
    explicit region(const std::string &name)
        : scope("REG::" + (name.empty() ? "(unnamed)" : name)) {}
};

// A timer that is started and stopped by hand, on any number of threads. Starting it while it runs
// warns, and stopping it while it is idle does nothing. Its destructor stops it.
class timer : detail::immovable {
public:
    explicit timer(std::string name, bool started = true) noexcept
        : copy_(std::move(name)), name_(copy_.c_str()) {
        if (started)
            start();
    }
    // For macros: with a slot, `name` is a literal.
    timer(unsigned *slot, const char *name, bool started)
        : copy_(slot || !name ? "" : name), name_(slot ? name : copy_.c_str()), slot_(slot) {
        if (started)
            start();
    }
    ~timer() { stop(); }

    void start() noexcept { detail::start(this, slot_, name_); }
    void stop() noexcept { detail::stop(this); }

private:
    std::string copy_;
    const char *name_;
    unsigned *slot_ = nullptr;
};

// While it lives, this thread's timers and allocations sit under `parent`: see tp_adopt_begin.
class adoption : detail::immovable {
public:
    explicit adoption(const tp_path *parent) noexcept { tp_adopt_begin(parent); }
    ~adoption() { tp_adopt_end(); }
};

struct totals {
    long long calls;
    double seconds;
};

// This thread's figures so far, as tp_timer_totals gives them; zeros if it has no such timer.
inline totals timer_totals(const std::string &name) noexcept {
    totals so_far{};
    tp_timer_totals(name.c_str(), &so_far.calls, &so_far.seconds);
    return so_far;
}

} // namespace tinyprof
#endif
