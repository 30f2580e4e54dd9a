/* A device that really is asynchronous: a thread that works off a queue of launches. A kernel is a
 * sleep, so it needs no core. One thread launches and waits. */
#ifndef DEVICE_QUEUE_H
#define DEVICE_QUEUE_H

#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>

enum { QUEUE_SIZE = 1 << 16 };

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    double ends[QUEUE_SIZE]; /* a kernel starts when it is launched, or when the last has ended */
    long launched, done;
    double began; /* the latest kernel */
} queue = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void sleep_until(double end) {
    struct timespec time = {(time_t)end, (long)(1e9 * (end - (double)(time_t)end))};
    while (now() < end && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL)) {
    }
}

static void *work_off(void *unused) {
    prctl(PR_SET_TIMERSLACK, 1);
    pthread_mutex_lock(&queue.mutex);
    while (queue.launched >= 0) {
        if (queue.done == queue.launched) {
            pthread_cond_wait(&queue.changed, &queue.mutex);
            continue;
        }
        double end = queue.ends[queue.done % QUEUE_SIZE];
        pthread_mutex_unlock(&queue.mutex);
        sleep_until(end);
        pthread_mutex_lock(&queue.mutex);
        queue.done++;
        pthread_cond_broadcast(&queue.changed);
    }
    pthread_mutex_unlock(&queue.mutex);
    return unused;
}

static void queue_start(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, work_off, NULL);
    pthread_detach(thread);
}

static void queue_launch(double seconds) {
    double at = now();
    pthread_mutex_lock(&queue.mutex);
    double before = queue.ends[(queue.launched + QUEUE_SIZE - 1) % QUEUE_SIZE];
    queue.began = at > before ? at : before;
    queue.ends[queue.launched++ % QUEUE_SIZE] = queue.began + seconds;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.mutex);
}

static void queue_wait(void) {
    pthread_mutex_lock(&queue.mutex);
    while (queue.done < queue.launched)
        pthread_cond_wait(&queue.changed, &queue.mutex);
    pthread_mutex_unlock(&queue.mutex);
}

#endif
