/* A shared AMReX in this process, known only by its symbols. A mangled name holds the types of a
 * function's arguments, so a name that is found can be called with no header. Python may load
 * several AMReX, each in a scope of its own. */
#ifndef TPI_PRELOAD_AMREX_LIBRARY_H
#define TPI_PRELOAD_AMREX_LIBRARY_H

#include <stdbool.h>

#define TPI_STRING_ "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define TPI_STATS_ "RSt3mapI" TPI_STRING_ "NS_7MemStatESt4lessIS7_ESaISt4pairIKS7_S8_EEE"
#define TPI_TIMER_ "_ZN5amrex12TinyProfiler"
#define TPI_REGION_ "_ZN5amrex17TinyProfileRegion"
#define TPI_PARMPARSE_ "_ZN5amrex9ParmParse"
#define TPI_VIEW_ "St17basic_string_viewIcSt11char_traitsIcEE"
#define TPI_BUFFER_ "_ZNSt7__cxx1115basic_stringbufIcSt11char_traitsIcESaIcEE"

/* The names that the preload defines too. C2 and D2 are twins of C1 and D1. */
#define TPI_AMREX_TIMER_FROM_TEXT(twin) TPI_TIMER_ "C" #twin "EPKc"
#define TPI_AMREX_TIMER_FROM_TEXT_IF(twin) TPI_TIMER_ "C" #twin "EPKcb"
#define TPI_AMREX_TIMER_FROM_STRING(twin) TPI_TIMER_ "C" #twin "E" TPI_STRING_
#define TPI_AMREX_TIMER_FROM_STRING_IF(twin) TPI_TIMER_ "C" #twin "E" TPI_STRING_ "b"
#define TPI_AMREX_TIMER_GONE(twin) TPI_TIMER_ "D" #twin "Ev"
#define TPI_AMREX_REGION_FROM_TEXT(twin) TPI_REGION_ "C" #twin "EPKc"
#define TPI_AMREX_REGION_FROM_STRING(twin) TPI_REGION_ "C" #twin "E" TPI_STRING_
#define TPI_AMREX_REGION_GONE(twin) TPI_REGION_ "D" #twin "Ev"
#define TPI_AMREX_START TPI_TIMER_ "5startEv"
#define TPI_AMREX_STOP TPI_TIMER_ "4stopEv"
#define TPI_AMREX_START_REGION TPI_TIMER_ "11StartRegionE" TPI_STRING_
#define TPI_AMREX_STOP_REGION TPI_TIMER_ "10StopRegionERK" TPI_STRING_
#define TPI_AMREX_INITIALIZE TPI_TIMER_ "10InitializeEv"
#define TPI_AMREX_FINALIZE TPI_TIMER_ "8FinalizeEb"
#define TPI_AMREX_MEMORY_INITIALIZE TPI_TIMER_ "16MemoryInitializeEv"
#define TPI_AMREX_MEMORY_FINALIZE TPI_TIMER_ "14MemoryFinalizeEb"
#define TPI_AMREX_REGISTER_ARENA                                                                   \
    TPI_TIMER_ "13RegisterArenaERK" TPI_STRING_                                                    \
               "RSt3mapIS6_NS_7MemStatESt4lessIS6_ESaISt4pairIS7_SA_EEE"
#define TPI_AMREX_DEREGISTER_ARENA TPI_TIMER_ "15DeregisterArenaE" TPI_STATS_
#define TPI_AMREX_MEMORY_ALLOC TPI_TIMER_ "12memory_allocEm" TPI_STATS_
#define TPI_AMREX_MEMORY_FREE TPI_TIMER_ "11memory_freeEmPNS_7MemStatE"
#define TPI_AMREX_PROFILE_ALLOC "_ZN5amrex5Arena13ArenaProfiler13profile_allocEPvm"
#define TPI_AMREX_PROFILE_FREE "_ZN5amrex5Arena13ArenaProfiler12profile_freeEPv"
#define TPI_AMREX_PRINT_STACK TPI_TIMER_ "14PrintCallStackERSo"
#define TPI_AMREX_PRINT_ARENAS TPI_TIMER_ "16PrintMemoryUsageEPSob"
#define TPI_AMREX_COUNT_TAG "_ZN5amrex12FabArrayBase14updateMemUsageERK" TPI_STRING_ "lPKNS_5ArenaE"
#define TPI_AMREX_ABORT_RANKS "_ZN5amrex18ParallelDescriptor5AbortEib"
#define TPI_AMREX_INITIALIZE_FABS "_ZN5amrex9FArrayBox10InitializeEv"

/* SYMBOL(member, mangled name, kind). To be served, an AMReX needs all but the optional ones, and
 * one of each pair that takes a key as text or as a view. */
#define TPI_AMREX_SYMBOLS(SYMBOL)                                                                  \
    SYMBOL(timer_from_text, TPI_AMREX_TIMER_FROM_TEXT(1), NEEDED)                                  \
    SYMBOL(timer_from_text_if, TPI_AMREX_TIMER_FROM_TEXT_IF(1), NEEDED)                            \
    SYMBOL(timer_from_string, TPI_AMREX_TIMER_FROM_STRING(1), NEEDED)                              \
    SYMBOL(timer_from_string_if, TPI_AMREX_TIMER_FROM_STRING_IF(1), NEEDED)                        \
    SYMBOL(timer_gone, TPI_AMREX_TIMER_GONE(1), NEEDED)                                            \
    SYMBOL(region_from_text, TPI_AMREX_REGION_FROM_TEXT(1), NEEDED)                                \
    SYMBOL(region_from_string, TPI_AMREX_REGION_FROM_STRING(1), NEEDED)                            \
    SYMBOL(region_gone, TPI_AMREX_REGION_GONE(1), NEEDED)                                          \
    SYMBOL(start, TPI_AMREX_START, NEEDED)                                                         \
    SYMBOL(stop, TPI_AMREX_STOP, NEEDED)                                                           \
    SYMBOL(start_region, TPI_AMREX_START_REGION, NEEDED)                                           \
    SYMBOL(stop_region, TPI_AMREX_STOP_REGION, NEEDED)                                             \
    SYMBOL(initialize, TPI_AMREX_INITIALIZE, NEEDED)                                               \
    SYMBOL(finalize, TPI_AMREX_FINALIZE, NEEDED)                                                   \
    SYMBOL(memory_initialize, TPI_AMREX_MEMORY_INITIALIZE, NEEDED)                                 \
    SYMBOL(memory_finalize, TPI_AMREX_MEMORY_FINALIZE, NEEDED)                                     \
    SYMBOL(register_arena, TPI_AMREX_REGISTER_ARENA, NEEDED)                                       \
    SYMBOL(deregister_arena, TPI_AMREX_DEREGISTER_ARENA, NEEDED)                                   \
    SYMBOL(memory_alloc, TPI_AMREX_MEMORY_ALLOC, NEEDED)                                           \
    SYMBOL(memory_free, TPI_AMREX_MEMORY_FREE, NEEDED)                                             \
    SYMBOL(profile_alloc, TPI_AMREX_PROFILE_ALLOC, OPTIONAL)                                       \
    SYMBOL(profile_free, TPI_AMREX_PROFILE_FREE, OPTIONAL)                                         \
    SYMBOL(print_stack, TPI_AMREX_PRINT_STACK, NEEDED)                                             \
    SYMBOL(print_arenas, TPI_AMREX_PRINT_ARENAS, OPTIONAL)                                         \
    SYMBOL(count_tag, TPI_AMREX_COUNT_TAG, OPTIONAL)                                               \
    SYMBOL(abort_ranks, TPI_AMREX_ABORT_RANKS, OPTIONAL)                                           \
    SYMBOL(initialize_fabs, TPI_AMREX_INITIALIZE_FABS, OPTIONAL)                                   \
    SYMBOL(linked_adapter, "_ZN8tinyprof15attach_to_amrexEv", OPTIONAL)                            \
    SYMBOL(is_initialized, "_ZN5amrex11InitializedEv", NEEDED)                                     \
    SYMBOL(version, "_ZN5amrex7VersionB5cxx11Ev", NEEDED)                                          \
    SYMBOL(stream, "_ZN5amrex9OutStreamEv", NEEDED)                                                \
    SYMBOL(fail, "_ZN5amrex10Error_hostEPKcS1_", NEEDED)                                           \
    SYMBOL(argument_count, "_ZN5amrex22command_argument_countEv", NEEDED)                          \
    SYMBOL(argument, "_ZN5amrex20get_command_argumentB5cxx11Ei", NEEDED)                           \
    SYMBOL(synchronize, "_ZN5amrex3Gpu6Device17streamSynchronizeEv", NEEDED)                       \
    SYMBOL(dump_table, TPI_PARMPARSE_ "9dumpTableERSob", NEEDED)                                   \
    SYMBOL(unused_inputs, TPI_PARMPARSE_ "15getUnusedInputsERK" TPI_STRING_, NEEDED)               \
    SYMBOL(make_parmparse, TPI_PARMPARSE_ "C1E" TPI_STRING_ "S6_", NEEDED)                         \
    SYMBOL(contains_text, "_ZNK5amrex9ParmParse8containsEPKc", OPTIONAL)                           \
    SYMBOL(contains_view, "_ZNK5amrex9ParmParse8containsE" TPI_VIEW_, OPTIONAL)                    \
    SYMBOL(add_text, TPI_PARMPARSE_ "6addarrEPKcRKSt6vectorI" TPI_STRING_ "SaIS9_EE", OPTIONAL)    \
    SYMBOL(add_view,                                                                               \
           TPI_PARMPARSE_ "6addarrE" TPI_VIEW_                                                     \
                          "RKSt6vectorINSt7__cxx1112basic_stringIcS3_SaIcEEESaIS9_EE",             \
           OPTIONAL)                                                                               \
    SYMBOL(times, TPI_TIMER_ "7enabledE", NEEDED_DATA)                                             \
    SYMBOL(counts_memory, TPI_TIMER_ "15memprof_enabledE", NEEDED_DATA)                            \
    SYMBOL(aborts_on_unused, "_ZN5amrex6system22abort_on_unused_inputsE", NEEDED_DATA)             \
    SYMBOL(parser_prefix, TPI_PARMPARSE_ "12ParserPrefixB5cxx11E", NEEDED_DATA)                    \
    SYMBOL(device, "_ZN5amrex3Gpu6Device11device_propE", OPTIONAL)                                 \
    SYMBOL(push_range, "roctxRangePushA", OPTIONAL)                                                \
    SYMBOL(pop_range, "roctxRangePop", OPTIONAL)                                                   \
    SYMBOL(device_arena, "_ZN5amrex16The_Device_ArenaEv", OPTIONAL)                                \
    SYMBOL(managed_arena, "_ZN5amrex17The_Managed_ArenaEv", OPTIONAL)                              \
    SYMBOL(pinned_arena, "_ZN5amrex16The_Pinned_ArenaEv", OPTIONAL)                                \
    SYMBOL(comms_arena, "_ZN5amrex15The_Comms_ArenaEv", OPTIONAL)                                  \
    SYMBOL(pool_class, "_ZTVN5amrex6CArenaE", OPTIONAL)                                            \
    SYMBOL(pool_held, "_ZNK5amrex6CArena15heap_space_usedEv", OPTIONAL)                            \
    SYMBOL(device_ranks, "_ZN5amrex3Gpu6Device17numDevicePartnersEv", OPTIONAL)                    \
    SYMBOL(cuda_memory, "cudaMemGetInfo", OPTIONAL)                                                \
    SYMBOL(hip_memory, "hipMemGetInfo", OPTIONAL)                                                  \
    SYMBOL(release, "_ZdlPv", NEEDED_CXX)                                                          \
    SYMBOL(make_buffer, TPI_BUFFER_ "C1ESt13_Ios_Openmode", NEEDED_CXX)                            \
    SYMBOL(buffer_gone, TPI_BUFFER_ "D1Ev", NEEDED_CXX)                                            \
    SYMBOL(read_buffer, "_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl", NEEDED_CXX)       \
    SYMBOL(make_stream, "_ZNSoC1EPSt15basic_streambufIcSt11char_traitsIcEE", NEEDED_CXX)           \
    SYMBOL(stream_gone, "_ZNSoD1Ev", NEEDED_CXX)                                                   \
    SYMBOL(write, "_ZNSo5writeEPKcl", NEEDED_CXX)                                                  \
    SYMBOL(flush, "_ZNSo5flushEv", NEEDED_CXX)

typedef enum tpi_amrex_state { TPI_AMREX_NEW, TPI_AMREX_SERVED, TPI_AMREX_LEFT } tpi_amrex_state;

typedef struct tpi_amrex {
    struct tpi_amrex *older;
    tpi_amrex_state state;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a name. */
#define TPI_AMREX_MEMBER(member, name, kind) void *member;
    TPI_AMREX_SYMBOLS(TPI_AMREX_MEMBER)
} tpi_amrex;

/* The function `member` of `amrex`, with a type. */
#define TPI_AMREX_CALL(amrex, member, result, ...)                                                 \
    (__extension__(result(*)(__VA_ARGS__))(amrex)->member)

/* The AMReX that the code at `caller` would have reached without us. Never NULL; what it lacks is.
 */
tpi_amrex *tpi_amrex_of(const void *caller);
/* Whether it has all that is needed, and the process uses no member of its profiler that we lack.
 */
bool tpi_amrex_is_known(const tpi_amrex *amrex);
bool tpi_amrex_has_mpi(const tpi_amrex *amrex);
/* Whether its arenas' calls of profile_free reach ours: a compiler may have inlined them. */
bool tpi_amrex_shows_frees(const tpi_amrex *amrex);
bool tpi_amrex_has_roctx(const tpi_amrex *amrex);

/* Whether the program, or a library of its own, calls a function whose name starts so. */
bool tpi_program_imports(const char *start);

#endif
