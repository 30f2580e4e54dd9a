/* Three workers meet at a barrier in each of three rounds. In the second, one of them first waits
 * for the file "go". With no TIMED it has no timers, and they wait for ever. With an argument, its
 * handler of SIGTERM calls exit. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef TIMED
#include <tinyprof.h>
#else
#define TP_SCOPE(name) ((void)0)
#endif

enum { WORKERS = 3 };

static pthread_barrier_t barrier;

static void stick(void) {
    TP_SCOPE("table");
#ifndef TIMED
    pause();
#endif
    while (access("go", F_OK) != 0)
        usleep(10000);
}

static void *work(void *is_odd) {
    for (int round = 1; round <= 3; round++) {
        TP_SCOPE("round");
        if (is_odd && round == 2)
            stick();
        TP_SCOPE("barrier");
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t workers[WORKERS];
    (void)argv;
    if (argc > 1)
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = exit}, NULL);
#ifdef TIMED
    tp_initialize(0, NULL);
#endif
    pthread_barrier_init(&barrier, NULL, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, i == 1 ? &barrier : NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
#ifdef TIMED
    tp_finalize();
#endif
    return 0;
}
