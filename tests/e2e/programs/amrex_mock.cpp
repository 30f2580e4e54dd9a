// A stand-in for an AMReX that tinyprof cannot serve, and with -DPROGRAM its user. Its profiler
// prints what it is asked to do. -DVERSION names it, and -DNO_PROFILER leaves the profiler out.
#include <execinfo.h>

#include <iostream>
#include <string>

namespace amrex {

struct TinyProfiler {
    explicit TinyProfiler(const char *name) noexcept;
    ~TinyProfiler();
    void start() noexcept;
    static void Initialize() noexcept;
    std::string fname;
};
struct FArrayBox {
    static void Initialize();
};
void Initialize();
bool Initialized();
std::string Version();
std::ostream &OutStream();

#ifdef VERSION
static bool is_initialized;

#ifndef NO_PROFILER
TinyProfiler::TinyProfiler(const char *name) noexcept : fname(name) {
    start();
}
TinyProfiler::~TinyProfiler() {
    if (fname.empty())
        OutStream() << "TinyProfiler sections must be nested";
    OutStream() << VERSION " stops " << fname << "\n";
}
__attribute__((noinline)) void TinyProfiler::start() noexcept {
    OutStream() << VERSION " starts " << fname << "\n";
}
void TinyProfiler::Initialize() noexcept {
    OutStream() << VERSION " profiles\n";
}
#endif

void FArrayBox::Initialize() {
    OutStream() << VERSION " has fabs\n";
}
void Initialize() {
    if (is_initialized)
        OutStream() << "Unused ParmParse Variables" << backtrace_symbols(nullptr, 0);
    FArrayBox::Initialize();
#ifndef NO_PROFILER
    TinyProfiler::Initialize();
#endif
    is_initialized = true;
}
bool Initialized() {
    return is_initialized;
}
std::string Version() {
    return VERSION;
}
std::ostream &OutStream() {
    return std::cout;
}
#endif

} // namespace amrex

#ifdef PROGRAM
extern "C" void work() {
    if (!amrex::Initialized())
        amrex::Initialize();
#ifndef NO_PROFILER
    const amrex::TinyProfiler timer("work");
#endif
}

int main() {
    work();
}
#endif
