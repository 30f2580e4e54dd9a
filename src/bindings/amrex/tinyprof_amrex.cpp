// The AMReX adapter: compile this file into the application, with the application's flags.
// It defines the members of amrex::TinyProfiler, and the linker prefers these to the library's. So
// AMReX itself starts and ends the run, and its timers and arenas are recorded by tinyprof.

// A shared AMReX must see these definitions, even under -fvisibility=hidden.
#pragma GCC visibility push(default)

#include <tinyprof/amrex_adapter.hpp>

#include <AMReX_Exception.H>
#include <AMReX_GpuDevice.H>
#include <AMReX_ParallelDescriptor.H>
#include <AMReX_ParmParse.H>

#ifdef AMREX_USE_MPI
#include <tinyprof/mpi.h>
#endif

#include <algorithm>
#include <csignal>
#include <map>
#include <mutex>
#include <new>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include <sys/stat.h>

namespace {

// Parameters. AMReX's table decides, except for what only TINYPROF_PARAMS can have said.

using key_lister = std::size_t (*)(tp_params *, const char **, std::size_t);

std::set<std::string> keys(key_lister list) {
    std::vector<const char *> names(list(tp_params_global(), nullptr, 0));
    names.resize(std::min(names.size(), list(tp_params_global(), names.data(), names.size())));
    return {names.begin(), names.end()};
}

bool is_from_environment(const tp_definition *ours) {
    return ours && std::string(ours->source) == "TINYPROF_PARAMS";
}

// Goes through the table, because a query would hide the key from AMReX's list of unused ones.
void copy_parameters() {
    const amrex::ParmParse all;
    for (const auto &[key, entry] : all.table()) {
        const tp_definition *ours = tp_params_definition(tp_params_global(), key.c_str());
        if (entry.m_vals.empty() || is_from_environment(ours))
            continue;
        const auto &theirs = entry.m_vals.back();
        if (ours &&
            std::equal(theirs.begin(), theirs.end(), ours->values, ours->values + ours->count))
            continue;
        std::vector<const char *> values(theirs.size());
        std::transform(theirs.begin(), theirs.end(), values.begin(),
                       [](const std::string &value) { return value.c_str(); });
        tp_params_set_string_array(tp_params_global(), key.c_str(), values.data(), values.size());
    }
}

// The sources are read again only so that a message can name a value's file and line. One rank is
// enough for that, and a pipe cannot be read twice.
void load_parameters(int argc, char **argv) {
    tp_params *params = tp_params_global();
    std::vector<char *> words(argv, argv + argc);
    char no_file[] = "";
    struct stat file {};
    if (argc > 1 && stat(argv[1], &file) == 0 &&
        !(S_ISREG(file.st_mode) && amrex::ParallelDescriptor::IOProcessor()))
        words[1] = no_file;
    const std::set<std::string> earlier = keys(tp_params_keys);
    tp_params_define(params, "AMREX_SPACEDIM", AMREX_SPACEDIM);
    tp_params_set_parser_prefix(params, amrex::ParmParse::ParserPrefix.c_str());
    tp_params_load_args(params, argc, words.data());

    const amrex::ParmParse all;
    for (const std::string &key : keys(tp_params_keys))
        if (!all.table().count(key) && !earlier.count(key) &&
            !is_from_environment(tp_params_definition(params, key.c_str())))
            tp_params_unset(params, key.c_str());
    copy_parameters();
}

// Tells AMReX of the keys that were read through tinyprof.
void mark_used_parameters() {
    const amrex::ParmParse all;
    const std::set<std::string> unused = keys(tp_params_unused);
    for (const std::string &key : keys(tp_params_keys))
        if (!unused.count(key))
            static_cast<void>(all.contains(key.c_str()));
}

// The run.

bool attached, owns_run;

void print(void *, const char *text, std::size_t bytes) {
    if (amrex::ParallelDescriptor::IOProcessor())
        amrex::OutStream().write(text, static_cast<std::streamsize>(bytes)).flush();
}

// amrex::Abort raises no signal. Where it does not reach PrintCallStack either, it comes here.
void report_and_abort(const char *message) {
    if (amrex::system::throw_exception)
        throw amrex::RuntimeError(message ? message : "");
    tp_emergency_report(0);
    amrex::SetErrorHandler(nullptr);
    amrex::Abort(message);
}

void start_run(bool sees_backtraces) {
    attached = true;
    owns_run = !tp_is_initialized();
    tp_set_output(print, nullptr);
    if (owns_run) {
#ifdef AMREX_USE_MPI
        tp_mpi_set_communicator(amrex::ParallelDescriptor::Communicator());
#endif
        std::vector<std::string> words;
        for (int i = 0; i <= amrex::command_argument_count(); i++)
            words.push_back(amrex::get_command_argument(i));
        std::vector<char *> argv(words.size() + 1);
        std::transform(words.begin(), words.end(), argv.begin(),
                       [](std::string &word) { return word.data(); });
        tp_private_initialize_with(static_cast<int>(words.size()), argv.data(), load_parameters);
    }
    mark_used_parameters();
    tp_chain_signals();
    if (!sees_backtraces && !amrex::system::error_handler)
        amrex::SetErrorHandler(report_and_abort);
#ifdef AMREX_USE_GPU
    tp_set_device_synchronize([](void *) { amrex::Gpu::streamSynchronize(); }, nullptr);
#endif
}

// Must come while AMReX still has its table. Listing the unused keys is left to AMReX.
void settle_parameters() {
    copy_parameters();
    mark_used_parameters();
    for (const std::string &key : keys(tp_params_unused))
        tp_params_excuse(tp_params_global(), key.c_str());
}

void end_run() {
    if (attached && owns_run)
        tp_finalize();
    tp_set_output(nullptr, nullptr);
#ifdef AMREX_USE_GPU
    tp_set_device_synchronize(nullptr, nullptr);
#endif
    attached = false;
}

} // namespace

void tinyprof::attach_to_amrex() {
    if (attached)
        return;
    start_run(false);
    amrex::ExecOnFinalize([] {
        settle_parameters();
        end_run();
    });
}

#ifdef AMREX_TINY_PROFILING

namespace {

// AMReX's arenas. Each is counted by a tinyprof arena of the same name, which lasts.

using memory_stats = std::map<std::string, amrex::MemStat>;

struct arena_list {
    std::mutex lock;
    std::map<std::string, tp_arena *> by_name;
    std::map<const memory_stats *, tp_arena *> by_stats;
};

// Never destroyed: AMReX's static arenas may outlive any other object.
arena_list &arenas() {
    static auto *list = new arena_list;
    return *list;
}

// AMReX does not say where a block is, but hands this back when it frees it.
struct receipt : amrex::MemStat {
    tp_arena *arena = nullptr;
};

// Inside amrex::Initialize, AMReX's timers name the memory that they allocate but are not timed.
bool is_initializing;
constexpr int only_names_memory = -2; // such a timer's global_depth

bool is_wanted(const char *key) {
    bool wanted = true;
    tp_params_bool(tp_params_global(), key, &wanted);
    return wanted;
}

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
    if (!is_initializing)
        return tinyprof::detail::start(this, nullptr, fname.c_str());
    tp_private_adopt_name(fname.c_str());
    global_depth = only_names_memory;
}

void TinyProfiler::stop() noexcept(stop_is_noexcept) {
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
}

void TinyProfiler::Finalize(bool bFlushing) noexcept(finalize_is_noexcept) {
    if (!bFlushing)
        return settle_parameters();
    copy_parameters();
    tp_flush();
}

void TinyProfiler::MemoryInitialize() noexcept(memory_initialize_is_noexcept) {
    if (!attached)
        start_run(system::signal_handling);
    is_initializing = true;
}

// By now AMReX has emptied its caches, which would otherwise look like leaks.
void TinyProfiler::MemoryFinalize(bool bFlushing) noexcept(memory_finalize_is_noexcept) {
    if (!bFlushing)
        end_run();
}

registration TinyProfiler::RegisterArena(const std::string &memory_name,
                                         memory_stats &memstats) noexcept {
    if (!is_wanted("tiny_profiler.enabled") || !is_wanted("tiny_profiler.memprof_enabled"))
        return registration(false);
    const std::lock_guard<std::mutex> guard(arenas().lock);
    tp_arena *&arena = arenas().by_name[memory_name];
    if (!arena)
        arena = tp_arena_create(memory_name.c_str());
    arenas().by_stats[&memstats] = arena;
    return registration(arena != nullptr);
}

void TinyProfiler::DeregisterArena(memory_stats &memstats) noexcept {
    const std::lock_guard<std::mutex> guard(arenas().lock);
    arenas().by_stats.erase(&memstats);
}

MemStat *TinyProfiler::memory_alloc(std::size_t nbytes, memory_stats &memstats) noexcept {
    std::unique_ptr<receipt> block(new (std::nothrow) receipt);
    if (block) {
        const std::lock_guard<std::mutex> guard(arenas().lock);
        auto found = arenas().by_stats.find(&memstats);
        block->arena = found == arenas().by_stats.end() ? nullptr : found->second;
    }
    bool tracked = block && tp_arena_track(block->arena, block.get(), nbytes) == TP_OK;
    return tracked ? block.release() : nullptr;
}

void TinyProfiler::memory_free(std::size_t, MemStat *stat) noexcept {
    const std::unique_ptr<receipt> block(static_cast<receipt *>(stat));
    if (block)
        tp_arena_untrack(block->arena, block.get());
}

void TinyProfiler::memory_start() const noexcept {}
void TinyProfiler::memory_stop() const noexcept {}

// AMReX's backtrace ends with this. On behalf of amrex::Abort, it has first reset SIGABRT's action.
void TinyProfiler::PrintCallStack(std::ostream &os) {
    struct sigaction on_abort {};
    if (sigaction(SIGABRT, nullptr, &on_abort) == 0 && on_abort.sa_handler == SIG_DFL)
        tp_emergency_report(0);
    std::string names;
    for (std::size_t i = 0; const char *name = tp_private_open_timer(i); i++)
        names.insert(0, std::string(name) + "\n");
    os << "===== TinyProfilers ======\n" << names;
}

} // namespace amrex

// TinyProfiler::PrintMemoryUsage, which AMReX calls when it runs out of memory. It is named by its
// symbol, because older versions do not declare it.
void print_memory_usage(std::ostream *os, bool) noexcept
    __asm__("_ZN5amrex12TinyProfiler16PrintMemoryUsageEPSob");

void print_memory_usage(std::ostream *os, bool) noexcept {
    if (!os)
        return;
    const std::lock_guard<std::mutex> guard(arenas().lock);
    for (const auto &[name, arena] : arenas().by_name)
        *os << name << ": " << tp_arena_stat(arena, TP_STAT_LIVE_BYTES) << " bytes live, "
            << tp_arena_stat(arena, TP_STAT_PEAK_BYTES) << " at the peak\n";
}

#endif

#pragma GCC visibility pop
