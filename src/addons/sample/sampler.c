#include "addons/sample/sampler.h"

#include "addons/sample/capture.h"
#include "addons/sample/ranges.h"
#include "addons/sample/threads.h"
#include "addons/sample/unload.h"
#include "base/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

enum { HZ_UNDER_RUN = 100, MOST_HZ = 10000, SEARCH_NANOSECONDS = 50000000 };

/* Their runtimes must see every handler, and ours goes past them. */
extern void __tsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));

static const tpi_core *core;
static bool sees_threads, is_under_run, is_under_valgrind;
static bool is_wanted, is_searching;
static pid_t first_process;         /* in any other, a vanished thread may hold the loader's lock */
static int64_t delivery, most_cost; /* nanoseconds: of one signal, and of one thread's samples */

static tpi_code_spot spot_of(tpi_sampled_thread *thread, const ucontext_t *context) {
    tpi_registers registers = tpi_registers_of(context);
    tpi_code_kind kind = tpi_kind_running(&registers);
    tpi_whereabouts here = core->whereabouts(thread->is_worker);
    uintptr_t address = here.is_in_mpi || kind == TPI_CODE_MPI ? TPI_AT_MPI
                        : kind == TPI_CODE_OPENMP              ? TPI_AT_OPENMP
                        : kind == TPI_CODE_CORE                ? TPI_AT_CORE
                                                               : registers.code;
    return (tpi_code_spot){here.path, address};
}

/* A sample weighs the CPU time since the one before, however late the kernel's tick let it come. */
static bool on_signal(const siginfo_t *info, const ucontext_t *context) {
    tpi_sampled_thread *thread = tpi_sampled_thread_of(info);
    if (!thread)
        return false;
    int64_t began = tpi_thread_cpu_nanoseconds(), due = tpi_sampling_due(thread);
    tpi_sampling_mind_stack(&context->uc_stack);
    if (tpi_sampling_gives_way(thread) || !due)
        return true;
    thread->latest = spot_of(thread, context);
    /* One that was there before the run, and has no timer of its own to say where it is. */
    thread->is_worker |= thread->latest.address == TPI_AT_OPENMP && thread->id != getpid();
    tpi_counts_add(thread->latest, tpi_code_came_late(thread->latest.address), due);
    TPI_BUMP(thread->cost, tpi_thread_cpu_nanoseconds() - began + TPI_LOAD(delivery));
    if (TPI_LOAD(thread->cost) > TPI_LOAD(most_cost))
        TPI_STORE(most_cost, TPI_LOAD(thread->cost));
    return true;
}

static void measure_delivery(void) {
    stack_t stack;
    if (delivery || sigaltstack(NULL, &stack) != 0 || !tpi_sample_fits(&stack))
        return;
    tpi_sample_signal_try(); /* the first also touches the stack's pages */
    int64_t began = tpi_thread_cpu_nanoseconds();
    tpi_sample_signal_try();
    TPI_STORE(delivery, tpi_thread_cpu_nanoseconds() - began);
}

void tpi_sampler_look_around(void) {
    if (first_process == getpid())
        tpi_ranges_refresh();
}

static int64_t search(void) {
    tpi_sampler_look_around();
    tpi_sampling_search();
    return SEARCH_NANOSECONDS;
}

/* POWER counts user time between ticks too, so no clock there is sure to interrupt nothing. */
static double rate_for(const tpi_settings *settings) {
#if defined(__x86_64__) || defined(__aarch64__)
    if (is_under_run && !settings->sample_hz_is_given)
        return HZ_UNDER_RUN;
#endif
    return settings->sample_hz;
}

static void stop(void) {
    int saved = errno;
    if (is_searching)
        core->unwatch(TPI_WATCH_THREADS);
    is_searching = false;
    if (tpi_sampling_is_on())
        tpi_sampling_stop();
    errno = saved;
}

static void start(const tpi_settings *settings, bool is_plain) {
    static pid_t counting_process;
    int saved = errno;
    double rate = rate_for(settings);
    TPI_STORE(is_wanted, rate > 0 && tpi_counts_reset(counting_process != getpid()));
    TPI_STORE(most_cost, 0);
    if (is_wanted && (__tsan_init || __msan_init)) {
        tpi_sampling_excuse(TPI_NOT_SAMPLED ": under a sanitizer)");
    } else if (is_wanted && is_under_valgrind) {
        tpi_sampling_excuse(TPI_NOT_SAMPLED ": under Valgrind)");
    } else if (is_wanted) {
        counting_process = getpid();
        tpi_sampler_look_around();
        tpi_sampling_start((int64_t)(1e9 / TPI_MIN(TPI_MAX(rate, 1e-6), (double)MOST_HZ)),
                           on_signal);
        if (tpi_sampling_is_on())
            measure_delivery();
        is_searching = !sees_threads && !is_plain &&
                       core->watch(TPI_WATCH_THREADS, search, SEARCH_NANOSECONDS) == 0;
    }
    errno = saved;
}

static void follow(bool is_paused, bool forget) {
    tpi_sampling_follow(is_paused, forget);
    if (forget && is_wanted) {
        tpi_counts_reset(false);
        TPI_STORE(most_cost, 0);
    }
}

static bool capture(tpi_capture *snapshot) {
    if (!TPI_LOAD(is_wanted))
        return true;
    tpi_profile_add_cost(snapshot->profile, 1e-9 * (double)TPI_LOAD(most_cost));
    return tpi_samples_capture(core, snapshot);
}

void tpi_sampler_before_unload(void) {
    if (tpi_sampling_is_on())
        tpi_unload_begin(core);
}

void tpi_sampler_after_unload(void) {
    if (!tpi_sampling_is_on())
        return;
    tpi_unload_end();
    tpi_sampler_look_around();
}

void tpi_sampler_join(bool sees_new_threads) {
    static const tpi_addition addition = {
        .start = start, .stop = stop, .follow = follow, .capture = capture, .samples = true};
    const char *preload = getenv("LD_PRELOAD");
    is_under_run = getenv(TPI_FAMILY_VARIABLE) && preload && strstr(preload, "libtinyprof-sample");
    /* It holds signals back until a system call, and would report our search of the stack. */
    is_under_valgrind = preload && strstr(preload, "vgpreload_core");
    sees_threads = sees_new_threads;
    first_process = getpid();
    tpi_ranges_mind_forks();
    tpi_sampler_look_around(); /* what comes after this may be unloaded */
    if ((core = tp_private_core(TPI_CORE_VERSION)))
        core->add(&addition);
}
