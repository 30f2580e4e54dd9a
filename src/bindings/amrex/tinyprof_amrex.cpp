// The AMReX adapter: compile this file into the application, with the application's flags.
// It defines the members of amrex::TinyProfiler, and the linker prefers these to the library's. So
// AMReX itself starts and ends the run, and its timers and arenas are recorded by tinyprof.

// A shared AMReX must see these definitions, even under -fvisibility=hidden.
#pragma GCC visibility push(default)

#include <tinyprof/amrex_adapter.hpp>

#include <AMReX_CArena.H>
#include <AMReX_Exception.H>
#include <AMReX_FabArrayBase.H>
#include <AMReX_GpuDevice.H>
#include <AMReX_ParallelDescriptor.H>
#include <AMReX_ParmParse.H>

#ifdef AMREX_USE_MPI
#include <tinyprof/mpi.h>
#endif

#include <algorithm>
#include <csignal>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#ifdef AMREX_USE_ROCTX
// Their header has moved between ROCm's versions.
extern "C" int roctxRangePushA(const char *name);
extern "C" int roctxRangePop();
#endif

namespace {

const tp_private_amrex_calls &run() {
    return *tp_private_amrex();
}

// Goes through the table, because a query would hide the key from AMReX's list of unused ones.
void each_parameter(tp_private_amrex_visitor visit) {
    const amrex::ParmParse all;
    for (const auto &[key, entry] : all.table()) {
        if (entry.m_vals.empty())
            continue;
        const auto &last = entry.m_vals.back();
        std::vector<const char *> values(last.size());
        std::transform(last.begin(), last.end(), values.begin(),
                       [](const std::string &value) { return value.c_str(); });
        visit(key.c_str(), values.data(), values.size(), entry.m_count > 0);
    }
}

void use_parameter(const char *key) {
    static_cast<void>(amrex::ParmParse().contains(key));
}

void set_parameter(const char *key, const char *const *values, std::size_t count) {
    amrex::ParmParse().addarr(key, std::vector<std::string>(values, values + count));
}

void print_to(void *stream, const char *text, std::size_t bytes) {
    static_cast<std::ostream *>(stream)->write(text, static_cast<std::streamsize>(bytes));
}

void print(void *, const char *text, std::size_t bytes) {
    if (!amrex::ParallelDescriptor::IOProcessor())
        return;
    print_to(&amrex::OutStream(), text, bytes);
    amrex::OutStream().flush();
}

// amrex::Abort raises no signal. Where it does not reach PrintCallStack either, it comes here.
void report_and_abort(const char *message) {
    if (amrex::system::throw_exception)
        throw amrex::RuntimeError(message ? message : "");
    tp_emergency_report(0);
    amrex::SetErrorHandler(nullptr);
    amrex::Abort(message);
}

// How many tags the library knows the places of. It stays negative on every thread but AMReX's main
// one, which alone may read AMReX's map. No entry ever leaves that.
thread_local long watched_tags = -1;

void watch_new_tags() {
    const auto &tags = amrex::FabArrayBase::m_mem_usage;
    if (watched_tags < 0 || watched_tags == static_cast<long>(tags.size()))
        return;
    for (const auto &[name, bytes] : tags)
        run().watch_tag(name.c_str(), &bytes.nbytes, &bytes.nbytes_hwm);
    watched_tags = static_cast<long>(tags.size());
}

void note_memory() {
    tp_private_amrex_memory memory{};
    auto *pool = memory.pools;
    for (const amrex::Arena *arena : {amrex::The_Device_Arena(), amrex::The_Managed_Arena(),
                                      amrex::The_Pinned_Arena(), amrex::The_Comms_Arena()}) {
        if (const auto *keeper = dynamic_cast<const amrex::CArena *>(arena))
            *pool = {keeper, keeper->heap_space_used()};
        pool++;
    }
#ifdef AMREX_USE_GPU
    memory.device_total = amrex::Gpu::Device::totalGlobalMem();
    memory.device_free = amrex::Gpu::Device::freeMemAvailable();
    memory.device_ranks = amrex::Gpu::Device::numDevicePartners();
#endif
    run().note_memory(&memory);
}

void start_run(bool sees_backtraces) {
#ifdef AMREX_USE_MPI
    if (!tp_is_initialized())
        tp_mpi_set_communicator(amrex::ParallelDescriptor::Communicator());
#endif
    std::vector<std::string> words;
    for (int i = 0; i <= amrex::command_argument_count(); i++)
        words.push_back(amrex::get_command_argument(i));
    std::vector<char *> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(),
                   [](std::string &word) { return word.data(); });

    tp_private_amrex_host host{};
    host.size = sizeof host;
    host.argc = static_cast<int>(words.size());
    host.argv = argv.data();
    host.parser_prefix = amrex::ParmParse::ParserPrefix.c_str();
    host.dimensions = AMREX_SPACEDIM;
    host.is_io_rank = amrex::ParallelDescriptor::IOProcessor();
    host.aborts_on_unused = &amrex::system::abort_on_unused_inputs;
    host.each_parameter = each_parameter;
    host.use_parameter = use_parameter;
    host.set_parameter = set_parameter;
    host.print = print;
    host.abort = [](const char *message) { amrex::Abort(message); };
#ifdef AMREX_USE_GPU
    host.has_device = true;
    host.synchronize = [](void *) { amrex::Gpu::streamSynchronize(); };
#endif
#ifdef AMREX_USE_ROCTX
    host.push_range = roctxRangePushA;
    host.pop_range = roctxRangePop;
#endif
    run().start(&host);
    watched_tags = 0;
    if (!sees_backtraces && !amrex::system::error_handler)
        amrex::SetErrorHandler(report_and_abort);
}

void end_run() {
    watch_new_tags();
    watched_tags = -1;
    run().end();
}

} // namespace

void tinyprof::attach_to_amrex() {
    if (run().is_on())
        return;
    start_run(false);
    note_memory();
    amrex::ExecOnFinalize([] {
        note_memory();
        run().settle();
        end_run();
    });
}

#ifdef AMREX_TINY_PROFILING

namespace {

using memory_stats = std::map<std::string, amrex::MemStat>;

// Inside amrex::Initialize, AMReX's timers name the memory that they allocate but are not timed.
bool is_initializing;
constexpr int only_names_memory = -2; // such a timer's global_depth

// Which members are noexcept depends on AMReX's version.
using profiler = amrex::TinyProfiler;
constexpr bool start_is_noexcept = noexcept(std::declval<profiler &>().start());
constexpr bool stop_is_noexcept = noexcept(std::declval<profiler &>().stop());
constexpr bool initialize_is_noexcept = noexcept(profiler::Initialize());
constexpr bool finalize_is_noexcept = noexcept(profiler::Finalize());
constexpr bool memory_initialize_is_noexcept = noexcept(profiler::MemoryInitialize());
constexpr bool memory_finalize_is_noexcept = noexcept(profiler::MemoryFinalize());
using registration = decltype(profiler::RegisterArena("", std::declval<memory_stats &>()));

} // namespace

namespace amrex {

TinyProfiler::TinyProfiler(std::string funcname, bool start_) noexcept
    : fname(std::move(funcname)) {
    if (start_)
        start();
}
TinyProfiler::TinyProfiler(std::string funcname) noexcept
    : TinyProfiler(std::move(funcname), true) {}
TinyProfiler::TinyProfiler(const char *funcname, bool start_) noexcept
    : TinyProfiler(std::string(funcname ? funcname : ""), start_) {}
TinyProfiler::TinyProfiler(const char *funcname) noexcept : TinyProfiler(funcname, true) {}

TinyProfiler::~TinyProfiler() {
    stop();
}

void TinyProfiler::start() noexcept(start_is_noexcept) {
    watch_new_tags();
    if (!is_initializing)
        return tinyprof::detail::start(this, nullptr, fname.c_str());
    tp_private_adopt_name(fname.c_str());
    global_depth = only_names_memory;
}

void TinyProfiler::stop() noexcept(stop_is_noexcept) {
    watch_new_tags();
    if (global_depth != only_names_memory)
        return tinyprof::detail::stop(this);
    tp_adopt_end();
    global_depth = -1;
}

TinyProfileRegion::TinyProfileRegion(std::string a_regname) noexcept
    : regname(std::move(a_regname)), tprof("REG::" + regname) {}
TinyProfileRegion::TinyProfileRegion(const char *a_regname) noexcept
    : TinyProfileRegion(std::string(a_regname ? a_regname : "")) {}
TinyProfileRegion::~TinyProfileRegion() = default;

// NOLINTNEXTLINE(performance-unnecessary-value-param): AMReX's signature
void TinyProfiler::StartRegion(std::string regname) noexcept {
    tp_region_begin(regname.c_str());
}

void TinyProfiler::StopRegion(const std::string &regname) noexcept {
    tp_region_end(regname.c_str());
}

void TinyProfiler::Initialize() noexcept(initialize_is_noexcept) {
    MemoryInitialize();
    is_initializing = false;
    note_memory();
}

void TinyProfiler::Finalize(bool bFlushing) noexcept(finalize_is_noexcept) {
    note_memory();
    if (!bFlushing)
        return run().settle();
    watch_new_tags();
    run().flush();
}

void TinyProfiler::MemoryInitialize() noexcept(memory_initialize_is_noexcept) {
    if (!run().is_on())
        start_run(system::signal_handling);
    is_initializing = true;
}

void TinyProfiler::MemoryFinalize(bool bFlushing) noexcept(memory_finalize_is_noexcept) {
    if (!bFlushing)
        end_run();
}

registration TinyProfiler::RegisterArena(const std::string &memory_name,
                                         memory_stats &memstats) noexcept {
    return registration(run().add_arena(&memstats, memory_name.c_str()));
}

void TinyProfiler::DeregisterArena(memory_stats &memstats) noexcept {
    run().remove_arena(&memstats);
}

MemStat *TinyProfiler::memory_alloc(std::size_t nbytes, memory_stats &memstats) noexcept {
    watch_new_tags();
    return static_cast<MemStat *>(run().count_alloc(&memstats, nbytes));
}

void TinyProfiler::memory_free(std::size_t nbytes, MemStat *stat) noexcept {
    run().count_free(stat, nbytes);
}

void TinyProfiler::memory_start() const noexcept {}
void TinyProfiler::memory_stop() const noexcept {}

// AMReX's backtrace ends with this. On behalf of amrex::Abort, it has first reset SIGABRT's action.
void TinyProfiler::PrintCallStack(std::ostream &os) {
    watch_new_tags();
    struct sigaction on_abort {};
    if (sigaction(SIGABRT, nullptr, &on_abort) == 0 && on_abort.sa_handler == SIG_DFL)
        tp_emergency_report(0);
    run().print_stack(print_to, &os);
}

} // namespace amrex

// TinyProfiler::PrintMemoryUsage, which AMReX calls when it runs out of memory. It is named by its
// symbol, because older versions do not declare it.
void print_memory_usage(std::ostream *os, bool) noexcept
    __asm__("_ZN5amrex12TinyProfiler16PrintMemoryUsageEPSob");

void print_memory_usage(std::ostream *os, bool) noexcept {
    if (os)
        run().print_arenas(print_to, os);
}

#endif

#pragma GCC visibility pop
