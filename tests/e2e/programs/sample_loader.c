/* Watches how the sampler asks the loader, by standing in front of dl_iterate_phdr. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int object_visitor(struct dl_phdr_info *info, size_t bytes, void *user);

static int questions;
static bool should_linger, is_lingering, has_made_thread;

static int linger(struct dl_phdr_info *info, size_t bytes, void *user) {
    (void)info, (void)bytes, (void)user;
    __atomic_store_n(&is_lingering, true, __ATOMIC_RELEASE);
    usleep(20000);
    return 1;
}

int dl_iterate_phdr(object_visitor *callback, void *data) {
    __typeof__(dl_iterate_phdr) *next = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    __atomic_add_fetch(&questions, 1, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&should_linger, false, __ATOMIC_ACQUIRE))
        next(linger, NULL);
    return next(callback, data);
}

static void *rest(void *unused) {
    return unused;
}

static void *make_a_thread(void *unused) {
    pthread_t thread;
    __atomic_store_n(&should_linger, true, __ATOMIC_RELEASE);
    if (pthread_create(&thread, NULL, rest, NULL) == 0)
        pthread_join(thread, NULL);
    __atomic_store_n(&has_made_thread, true, __ATOMIC_RELEASE);
    return unused;
}

SCENARIO(forks_while_a_thread_is_made) {
    pthread_t maker;
    int status = 1;
    pthread_create(&maker, NULL, make_a_thread, NULL);
    while (!__atomic_load_n(&is_lingering, __ATOMIC_ACQUIRE) &&
           !__atomic_load_n(&has_made_thread, __ATOMIC_ACQUIRE))
        usleep(100);
    if (fork() == 0) {
        alarm(20);
        _exit(!dlopen(words[1], RTLD_NOW));
    }
    wait(&status);
    pthread_join(maker, NULL);
    return status != 0;
}

/* Prints how often one dlclose asks, once a library has samples at many addresses. */
SCENARIO(closes_a_library) {
    void (*work)(double) = NULL;
    *(void **)&work = dlsym(dlopen(words[1], RTLD_NOW), "spread_out");
    if (!work)
        return 1;
    work(0.4);
    void *library = dlopen(words[1], RTLD_NOW);
    int before = questions;
    dlclose(library);
    printf("%d\n", questions - before);
    return 0;
}
