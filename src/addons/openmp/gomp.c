/* gcc's runtime has no interface for tools, so we stand in front of its calls. A call's data is
 * passed on untouched, since the runtime reads and writes parts of it. */
#include "addons/openmp/member.h"
#include "addons/openmp/runtime.h"
#include "base/hash.h"

typedef void body(void *data);

/* The region that is being measured. */
static struct {
    _Alignas(TPI_CACHE_LINE) body *run;
    const tpi_runtime *runtime;
    uint64_t region;
} team;
/* At which the caller joined it. */
static TPI_THREAD_LOCAL int level;

static void run_member(void *data) {
    body *run = team.run;
    const tpi_runtime *runtime = team.runtime;
    bool has_seat = tpi_openmp_join(team.region, runtime->thread(), runtime->threads());
    if (has_seat)
        level = runtime->level();
    run(data);
    if (has_seat)
        tpi_openmp_tell(TPI_TEAM_WAIT);
}

/* Gives the region's number, and if there is one, puts our function in the place of `*run`. */
static uint64_t fork_team(const tpi_runtime *runtime, body **run) {
    uint64_t region = runtime->is_llvm ? 0 : tpi_openmp_fork();
    if (region) {
        team.run = *run;
        team.runtime = runtime;
        team.region = region;
        *run = run_member;
    }
    return region;
}

/* Not so in a nested region. */
static bool is_in_team(const tpi_runtime *runtime) {
    return !runtime->is_llvm && tpi_openmp_is_member() && runtime == team.runtime &&
           runtime->level() == level;
}

/* A task's function is all that we can change of it. So each gets a stub of its own. */
enum { STUBS = 512 };
static body *tasks[STUBS];

TPI_NOINLINE static void run_task(void *data, unsigned stub) {
    bool was_waiting = tpi_openmp_tell(TPI_TEAM_TASK);
    TPI_LOAD(tasks[stub])(data);
    if (was_waiting)
        tpi_openmp_tell(TPI_TEAM_WAIT);
}

/* Their numbers are octal. */
#define EIGHT(each, n)                                                                             \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n)                                                                        \
    EIGHT(each, n##0)                                                                              \
    EIGHT(each, n##1)                                                                              \
    EIGHT(each, n##2)                                                                              \
    EIGHT(each, n##3) EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
#define ALL_STUBS(each)                                                                            \
    SIXTY_FOUR(each, 00)                                                                           \
    SIXTY_FOUR(each, 01)                                                                           \
    SIXTY_FOUR(each, 02)                                                                           \
    SIXTY_FOUR(each, 03)                                                                           \
    SIXTY_FOUR(each, 04) SIXTY_FOUR(each, 05) SIXTY_FOUR(each, 06) SIXTY_FOUR(each, 07)
#define DEFINE_STUB(n)                                                                             \
    static void stub_##n(void *data) {                                                             \
        run_task(data, n);                                                                         \
    }
ALL_STUBS(DEFINE_STUB)

/* A switch, since a table would cost every process its relocations. */
static body *stub_at(unsigned stub) {
#define STUB_CASE(n)                                                                               \
    case n:                                                                                        \
        return stub_##n;
    switch (stub) {
        ALL_STUBS(STUB_CASE)
    default:
        return NULL;
    }
}

static body *stub_for(body *run) {
    unsigned first = (unsigned)(tpi_hash_word((uintptr_t)run) >> 32);
    for (unsigned i = 0; i < STUBS; i++) {
        unsigned stub = (first + i) % STUBS;
        body *has = TPI_LOAD(tasks[stub]);
        if (!has && __atomic_compare_exchange_n(&tasks[stub], &has, run, false, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED))
            has = run;
        if (has == run)
            return stub_at(stub);
    }
    static bool has_warned;
    if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
        tpi_openmp_core()->warn(
            "the program has more than %d task constructs: the others' work may "
            "be taken for waiting",
            STUBS);
    return run;
}

/* The shared library's names have versions that are not the default. So the loader gives them to
 * code that was linked with a runtime, but no linker takes us for the runtime and drops that, and
 * dlsym finds no OpenMP in a program that has none. */
#ifdef TPI_OPENMP_ARCHIVE
#define WRAPPER(name) __wrap_GOMP_##name
#define EXPORT(name, version)
#define VISIBLE
#else
#define WRAPPER(name) tpi_wrap_##name
#define EXPORT(name, version) __asm__(".symver tpi_wrap_" #name ",GOMP_" #name "@GOMP_" version);
#define VISIBLE __attribute__((visibility("default")))
#endif

#define WRAP(name, type, ...)                                                                      \
    VISIBLE type WRAPPER(name)(__VA_ARGS__);                                                       \
    type WRAPPER(name)(__VA_ARGS__)
#define REAL(name) ((__typeof__(&WRAPPER(name)))runtime->calls[TPI_GOMP_##name])
#define RUNTIME_OF(code)                                                                           \
    const tpi_runtime *runtime = tpi_runtime_of((uintptr_t)(code), tpi_openmp_is_member())
#define CALLERS_RUNTIME RUNTIME_OF(__builtin_return_address(0))

#define START(name, ...)                                                                           \
    {                                                                                              \
        const tpi_runtime *runtime = tpi_runtime_of((uintptr_t)run, false);                        \
        uint64_t region = fork_team(runtime, &run);                                                \
        if (!region) { /* a tail call, so that another tool sees who called */                     \
            REAL(name)(run, data, threads, __VA_ARGS__);                                           \
            return;                                                                                \
        }                                                                                          \
        REAL(name)(run, data, threads, __VA_ARGS__);                                               \
        tpi_openmp_end(region);                                                                    \
    }
#define TEAM body *run, void *data, unsigned threads
#define REGION(name) WRAP(name, void, TEAM, unsigned flags) START(name, flags)
#define SECTIONS(name)                                                                             \
    WRAP(name, void, TEAM, unsigned count, unsigned flags) START(name, count, flags)
#define LOOP(name)                                                                                 \
    WRAP(name, void, TEAM, long start, long end, long step, long chunk, unsigned flags)            \
    START(name, start, end, step, chunk, flags)
#define RUNTIME_LOOP(name)                                                                         \
    WRAP(name, void, TEAM, long start, long end, long step, unsigned flags)                        \
    START(name, start, end, step, flags)
#define REDUCTIONS(name)                                                                           \
    WRAP(name, unsigned, TEAM, unsigned flags) {                                                   \
        const tpi_runtime *runtime = tpi_runtime_of((uintptr_t)run, false);                        \
        uint64_t region = fork_team(runtime, &run);                                                \
        threads = REAL(name)(run, data, threads, flags);                                           \
        tpi_openmp_end(region);                                                                    \
        return threads;                                                                            \
    }

/* `passes` says whether the wait was a barrier that all threads came to. */
#define WAIT(call, passes)                                                                         \
    if (is_in_team(runtime)) {                                                                     \
        tpi_openmp_tell(TPI_TEAM_WAIT);                                                            \
        call;                                                                                      \
        tpi_openmp_tell((passes) ? TPI_TEAM_PASS : TPI_TEAM_WORK);                                 \
    } else {                                                                                       \
        call;                                                                                      \
    }
#define WAITING(name, parameter, argument, passes)                                                 \
    WRAP(name, void, parameter) {                                                                  \
        CALLERS_RUNTIME;                                                                           \
        WAIT(REAL(name)(argument), passes)                                                         \
    }
#define BARRIER(name) WAITING(name, void, , true)
#define COPY_END(name) WAITING(name, void *data, data, true)
#define UNREGISTER(name) WAITING(name, bool is_cancelled, is_cancelled, !is_cancelled)
#define TASK_WAIT(name) WAITING(name, void, , false)
#define DEPEND_WAIT(name) WAITING(name, void **depend, depend, false)
#define ANSWERING(name, type, passes)                                                              \
    WRAP(name, type, void) {                                                                       \
        CALLERS_RUNTIME;                                                                           \
        type answer;                                                                               \
        WAIT(answer = REAL(name)(), passes)                                                        \
        return answer;                                                                             \
    }
#define CANCELLABLE(name) ANSWERING(name, bool, !answer)
/* The one thread that gets NULL runs the block, and comes to the barrier later. */
#define COPY_START(name) ANSWERING(name, void *, answer != NULL)

/* An older compiler passes fewer arguments, and its flags keep the runtime from using the rest. */
#define TASK_DATA body *run, void *data, void (*copy)(void *, void *), long bytes, long alignment
#define TASK(name)                                                                                 \
    WRAP(name, void, TASK_DATA, bool defers, unsigned flags, void **depend, int priority,          \
         void *detach) {                                                                           \
        RUNTIME_OF(run);                                                                           \
        REAL(name)                                                                                 \
        (is_in_team(runtime) ? stub_for(run) : run, data, copy, bytes, alignment, defers, flags,   \
         depend, priority, detach);                                                                \
    }
/* It mostly waits for its tasks before it returns. */
#define TASKLOOP_OF(name, type)                                                                    \
    WRAP(name, void, TASK_DATA, unsigned flags, unsigned long count, int priority, type start,     \
         type end, type step) {                                                                    \
        RUNTIME_OF(run);                                                                           \
        run = is_in_team(runtime) ? stub_for(run) : run;                                           \
        WAIT(REAL(name)(run, data, copy, bytes, alignment, flags, count, priority, start, end,     \
                        step),                                                                     \
             false)                                                                                \
    }
#define TASKLOOP(name) TASKLOOP_OF(name, long)
#define WIDE_TASKLOOP(name) TASKLOOP_OF(name, unsigned long long)

#define DEFINE(name, version, shape) shape(name) EXPORT(name, version)
TPI_GOMP_CALLS(DEFINE)
