/* The calls of libc that we stand in front of: by name in the shared library, and by the linker's
 * --wrap in the archive, which reaches only the code that is linked with it. */
#include "addons/sample/ranges.h"
#include "addons/sample/sampler.h"
#include "addons/sample/threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

typedef void *posix_start(void *argument);
typedef int c11_start(void *argument);
/* Not every glibc has <threads.h>. Its thrd_t is a pthread_t, and its success 0. */
int thrd_create(pthread_t *id, c11_start *start, void *argument);

#ifdef TPI_SAMPLE_ARCHIVE
#define WRAP(name, ...)                                                                            \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    int __wrap_##name(__VA_ARGS__)
#define REAL(name) __real_##name
#pragma weak __real_thrd_create
#else
#include "addons/loader/next.h"
#define WRAP(name, ...) TPI_NEXT(name) TPI_INTERPOSED int name(__VA_ARGS__)
#define REAL(name) next_##name()
#endif

static tpi_sampled_thread *expect(void (*start)(void), void *argument) {
    int saved = errno;
    tpi_sampled_thread *thread = tpi_sampling_is_on() ? tpi_sampling_expect() : NULL;
    if (thread) {
        tpi_sampler_look_around();
        thread->start = start;
        thread->argument = argument;
        thread->is_worker = tpi_kind_at((uintptr_t)start) == TPI_CODE_OPENMP;
    }
    errno = saved;
    return thread;
}

static int made(tpi_sampled_thread *thread, int error) {
    int saved = errno;
    if (error)
        tpi_sampling_cancel(thread);
    errno = saved;
    return error;
}

static const tpi_sampled_thread *enter(void *record) {
    int saved = errno;
    tpi_sampling_enter(record);
    errno = saved;
    return record;
}

static void *run_posix(void *record) {
    const tpi_sampled_thread *thread = enter(record);
    return ((posix_start *)thread->start)(thread->argument);
}

static int run_c11(void *record) {
    const tpi_sampled_thread *thread = enter(record);
    return ((c11_start *)thread->start)(thread->argument);
}

WRAP(pthread_create, pthread_t *id, const pthread_attr_t *options, posix_start *start,
     void *argument) {
    tpi_sampled_thread *thread = expect((void (*)(void))start, argument);
    return thread ? made(thread, REAL(pthread_create)(id, options, run_posix, thread))
                  : REAL(pthread_create)(id, options, start, argument);
}

WRAP(thrd_create, pthread_t *id, c11_start *start, void *argument) {
    tpi_sampled_thread *thread = expect((void (*)(void))start, argument);
    return thread ? made(thread, REAL(thrd_create)(id, run_c11, thread))
                  : REAL(thrd_create)(id, start, argument);
}

WRAP(sigaltstack, const stack_t *stack, stack_t *old) {
    if (stack)
        tpi_sampling_mind_stack(stack);
    return REAL(sigaltstack)(stack, old);
}

WRAP(dlclose, void *library) {
    int saved = errno;
    tpi_sampler_before_unload();
    errno = saved;
    int result = REAL(dlclose)(library);
    saved = errno;
    tpi_sampler_after_unload();
    errno = saved;
    return result;
}

void tp_private_sample(void) {}

/* A library that comes by dlopen, or after libc, stands in front of nothing. */
__attribute__((constructor(102))) static void load(void) {
    int saved = errno;
#ifdef TPI_SAMPLE_ARCHIVE
    tpi_sampler_join(false);
#else
    uintptr_t next = (uintptr_t)REAL(pthread_create);
    tpi_sampler_join(next && next != (uintptr_t)dlsym(RTLD_DEFAULT, "pthread_create"));
    dlerror();
#endif
    errno = saved;
}
