// tinyprof for C++11 and later. The memory resource needs C++17.
#ifndef TINYPROF_HPP
#define TINYPROF_HPP

#include "tinyprof.h"
#include "tinyprof/arena.hpp"
#include "tinyprof/params.hpp"
#include "tinyprof/scope.hpp"

namespace tinyprof {

// Calls tp_initialize, and tp_finalize when it goes. Declare it before the first timer.
// It does not throw: the library has printed the error, and every other call is still safe.
class run : detail::immovable {
public:
    explicit run(int argc = 0, char **argv = nullptr) noexcept
        : joined_(tp_is_initialized()), status_(joined_ ? TP_OK : tp_initialize(argc, argv)) {}
    ~run() {
        if (!joined_)
            tp_finalize();
    }

    tp_status status() const noexcept { return status_; }
    explicit operator bool() const noexcept { return status_ == TP_OK; }

private:
    bool joined_; // a run that was already going is left to whoever started it
    tp_status status_;
};

} // namespace tinyprof
#endif
