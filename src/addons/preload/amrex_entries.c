/* The adapter for a program that was not built with it: the members of amrex::TinyProfiler, under
 * their mangled names. Each either does our work, or calls the one that it stands in front of. */
#include "addons/preload/amrex_blocks.h"
#include "addons/preload/amrex_cxx.h"
#include "addons/preload/amrex_memory.h"
#include "addons/preload/amrex_serve.h"
#include "addons/preload/amrex_timer.h"
#include "base/compiler.h"
#include "core/profile/profile.h"
#include "tinyprof.h"
#include "tinyprof/amrex_run.h"

#define EXPORTED __attribute__((visibility("default")))
#define ENTRY(result, function, name, ...)                                                         \
    EXPORTED result function(__VA_ARGS__) __asm__(name);                                           \
    result function(__VA_ARGS__)
/* A constructor or destructor, which has two names. */
#define TWINS(function, name, ...)                                                                 \
    EXPORTED void function##_twin(__VA_ARGS__) __asm__(name(2)) __attribute__((alias(name(1))));   \
    ENTRY(void, function, name(1), __VA_ARGS__)

#define CALLER tpi_amrex_of(__builtin_return_address(0))
#define RUN tp_private_amrex()
/* Calls AMReX's own `member`, which has the type of our function of that name. */
#define OWN(amrex, member, ...)                                                                    \
    ((amrex)->member ? (__extension__(__typeof__(&(member)))(amrex)->member)(__VA_ARGS__) : (void)0)

static bool is_served(const tpi_amrex *amrex) {
    return TPI_LOAD(amrex->state) == TPI_AMREX_SERVED;
}

/* An AMReX that binds its own symbols calls none of ours: only the program's timers come here. */
static bool times_with_ours(tpi_amrex *amrex) {
    if (TPI_LOAD(amrex->state) == TPI_AMREX_NEW && amrex->is_initialized &&
        TPI_AMREX_CALL(amrex, is_initialized, bool, void)())
        tpi_amrex_pass_over(amrex);
    return is_served(amrex);
}

/* Timers. */

TWINS(timer_from_text, TPI_AMREX_TIMER_FROM_TEXT, void *self, const char *name) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, "", name, true);
    else
        OWN(amrex, timer_from_text, self, name);
}

TWINS(timer_from_text_if, TPI_AMREX_TIMER_FROM_TEXT_IF, void *self, const char *name, bool starts) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, "", name, starts);
    else
        OWN(amrex, timer_from_text_if, self, name, starts);
}

TWINS(timer_from_string, TPI_AMREX_TIMER_FROM_STRING, void *self, tpi_cxx_string *name) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, "", name->text, true);
    else
        OWN(amrex, timer_from_string, self, name);
}

TWINS(timer_from_string_if, TPI_AMREX_TIMER_FROM_STRING_IF, void *self, tpi_cxx_string *name,
      bool starts) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, "", name->text, starts);
    else
        OWN(amrex, timer_from_string_if, self, name, starts);
}

TWINS(region_from_text, TPI_AMREX_REGION_FROM_TEXT, void *self, const char *name) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, TPI_REGION_PREFIX, name, true);
    else
        OWN(amrex, region_from_text, self, name);
}

TWINS(region_from_string, TPI_AMREX_REGION_FROM_STRING, void *self, tpi_cxx_string *name) {
    tpi_amrex *amrex = CALLER;
    if (times_with_ours(amrex))
        tpi_amrex_timer_make(self, TPI_REGION_PREFIX, name->text, true);
    else
        OWN(amrex, region_from_string, self, name);
}

/* For a member that takes only its object. */
#define OURS_OR_OWN(ours, member)                                                                  \
    const tpi_amrex *amrex = tpi_amrex_timer_is_ours(self) ? NULL : CALLER;                        \
    if (amrex)                                                                                     \
        OWN(amrex, member, self);                                                                  \
    else                                                                                           \
        ours(self)

TWINS(timer_gone, TPI_AMREX_TIMER_GONE, void *self) {
    OURS_OR_OWN(tpi_amrex_timer_end, timer_gone);
}

TWINS(region_gone, TPI_AMREX_REGION_GONE, void *self) {
    OURS_OR_OWN(tpi_amrex_timer_end, region_gone);
}

ENTRY(void, start, TPI_AMREX_START, void *self) {
    OURS_OR_OWN(tpi_amrex_timer_start, start);
}

ENTRY(void, stop, TPI_AMREX_STOP, void *self) {
    OURS_OR_OWN(tpi_amrex_timer_stop, stop);
}

ENTRY(void, start_region, TPI_AMREX_START_REGION, tpi_cxx_string *name) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex))
        tp_region_begin(name->text);
    else
        OWN(amrex, start_region, name);
}

ENTRY(void, stop_region, TPI_AMREX_STOP_REGION, const tpi_cxx_string *name) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex))
        tp_region_end(name->text);
    else
        OWN(amrex, stop_region, name);
}

/* The run. AMReX's profiler still reads its settings, so that the program finds the same keys in
 * ParmParse. Then it is switched off, in case a compiler has inlined a part of it. */

static void switch_own_profiler(const tpi_amrex *amrex, bool on) {
    *(bool *)amrex->times = *(bool *)amrex->counts_memory = on;
}

ENTRY(void, memory_initialize, TPI_AMREX_MEMORY_INITIALIZE, void) {
    tpi_amrex *amrex = CALLER;
    if (!tpi_amrex_decide(amrex)) {
        OWN(amrex, memory_initialize, );
        return;
    }
    tpi_amrex_start(amrex);
    switch_own_profiler(amrex, true);
    OWN(amrex, memory_initialize, );
    switch_own_profiler(amrex, false);
    tpi_amrex_is_initializing = true;
}

ENTRY(void, initialize, TPI_AMREX_INITIALIZE, void) {
    tpi_amrex *amrex = CALLER;
    if (!tpi_amrex_decide(amrex)) {
        OWN(amrex, initialize, );
        return;
    }
    tpi_amrex_start(amrex);
    switch_own_profiler(amrex, true);
    OWN(amrex, initialize, );
    switch_own_profiler(amrex, false);
    tpi_amrex_is_initializing = false;
    tpi_amrex_ask_of_memory(amrex);
}

/* Every amrex::Initialize comes here, also one that has no profiler. */
ENTRY(void, initialize_fabs, TPI_AMREX_INITIALIZE_FABS, void) {
    tpi_amrex *amrex = CALLER;
    if (amrex->state == TPI_AMREX_NEW && !amrex->initialize)
        tpi_amrex_pass_over(amrex);
    OWN(amrex, initialize_fabs, );
}

ENTRY(void, finalize, TPI_AMREX_FINALIZE, bool is_flush) {
    const tpi_amrex *amrex = CALLER;
    if (!is_served(amrex)) {
        OWN(amrex, finalize, is_flush);
        return;
    }
    tpi_amrex_ask_of_memory(amrex);
    if (is_flush)
        RUN->flush();
    else
        RUN->settle();
}

ENTRY(void, memory_finalize, TPI_AMREX_MEMORY_FINALIZE, bool is_flush) {
    const tpi_amrex *amrex = CALLER;
    if (!is_served(amrex))
        OWN(amrex, memory_finalize, is_flush);
    else if (!is_flush)
        RUN->end();
}

/* amrex::Abort ends here, and raises no signal. Without `traces`, a signal's handler has called. */
ENTRY(void, abort_ranks, TPI_AMREX_ABORT_RANKS, int code, bool traces) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex) && traces)
        tp_emergency_report(0);
    OWN(amrex, abort_ranks, code, traces);
}

ENTRY(void, print_stack, TPI_AMREX_PRINT_STACK, void *stream) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex))
        RUN->print_stack(tpi_amrex_write, stream);
    else
        OWN(amrex, print_stack, stream);
}

/* Memory. */

ENTRY(bool, register_arena, TPI_AMREX_REGISTER_ARENA, const tpi_cxx_string *name, void *stats) {
    const tpi_amrex *amrex = CALLER;
    if (!is_served(amrex))
        return amrex->register_arena &&
               TPI_AMREX_CALL(amrex, register_arena, bool, const void *, void *)(name, stats);
    bool is_counted = RUN->add_arena(stats, name->text);
    if (is_counted && tpi_amrex_shows_frees(amrex))
        tpi_amrex_blocks_open(stats);
    return is_counted;
}

ENTRY(void, deregister_arena, TPI_AMREX_DEREGISTER_ARENA, void *stats) {
    const tpi_amrex *amrex = CALLER;
    tpi_amrex_blocks_close(stats);
    if (is_served(amrex))
        RUN->remove_arena(stats);
    else
        OWN(amrex, deregister_arena, stats);
}

/* AMReX's own two end up in memory_alloc and memory_free, and so are counted too. */

ENTRY(void, profile_alloc, TPI_AMREX_PROFILE_ALLOC, void *self, void *block, size_t bytes) {
    const tpi_amrex *amrex = tpi_amrex_block_add(self, block, bytes) ? NULL : CALLER;
    if (amrex)
        OWN(amrex, profile_alloc, self, block, bytes);
}

ENTRY(void, profile_free, TPI_AMREX_PROFILE_FREE, void *self, void *block) {
    const tpi_amrex *amrex = tpi_amrex_block_remove(self, block) ? NULL : CALLER;
    if (amrex)
        OWN(amrex, profile_free, self, block);
}

ENTRY(void *, memory_alloc, TPI_AMREX_MEMORY_ALLOC, size_t bytes, void *stats) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex))
        return RUN->count_alloc(stats, bytes);
    return amrex->memory_alloc
               ? TPI_AMREX_CALL(amrex, memory_alloc, void *, size_t, void *)(bytes, stats)
               : NULL;
}

/* The block may date from before its AMReX was served. */
ENTRY(void, memory_free, TPI_AMREX_MEMORY_FREE, size_t bytes, long *receipt) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex) && receipt && *receipt == -1)
        RUN->count_free(receipt, bytes);
    else
        OWN(amrex, memory_free, bytes, receipt);
}

ENTRY(void, print_arenas, TPI_AMREX_PRINT_ARENAS, void *stream, bool is_local) {
    const tpi_amrex *amrex = CALLER;
    if (!is_served(amrex))
        OWN(amrex, print_arenas, stream, is_local);
    else if (stream)
        RUN->print_arenas(tpi_amrex_write, stream);
}

ENTRY(void, count_tag, TPI_AMREX_COUNT_TAG, const tpi_cxx_string *tag, long bytes, void *arena) {
    const tpi_amrex *amrex = CALLER;
    if (is_served(amrex))
        RUN->count_tag(tag->text, bytes);
    OWN(amrex, count_tag, tag, bytes, arena);
}
