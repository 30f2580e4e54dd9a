/* work THREADS shares a fixed sum of arithmetic among threads, and prints the CPU time of that. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 16 };

static long rounds = 1000000000;

static void *work(void *unused) {
    for (unsigned long i = 0, x = 1; i < (unsigned long)rounds; i++) {
        x = x * x + i;
        __asm__ __volatile__("" : "+r"(x));
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t threads[MOST_THREADS];
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    rounds /= count;
    clock_t start = clock();
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    work(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return 0;
}
