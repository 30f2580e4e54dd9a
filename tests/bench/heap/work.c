/* work pairs THREADS LIVE LEAST SPAN COUNT prints the CPU nanoseconds of a malloc and a free.
 * work hold BLOCKS BYTES prints the resident bytes while it holds those. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 2, MOST_LIVE = 1 << 16 };

static size_t live, least, span, count; /* `live` and `span` are powers of two */

static double cpu_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* Replaces the oldest of `live` blocks, again and again. */
static void *replace_blocks(void *each) {
    static void *volatile all[MOST_THREADS][MOST_LIVE];
    static int started;
    void *volatile *blocks = all[__atomic_fetch_add(&started, 1, __ATOMIC_RELAXED)];
    double start = cpu_nanoseconds();
    for (size_t i = 0; i < count; i++) {
        free(blocks[i & (live - 1)]);
        blocks[i & (live - 1)] = malloc(least + (i * 40 & (span - 1)));
    }
    *(double *)each = (cpu_nanoseconds() - start) / (double)count;
    for (size_t i = 0; i < live; i++)
        free(blocks[i]);
    return NULL;
}

static double pairs(size_t thread_count) {
    pthread_t threads[MOST_THREADS];
    double each[MOST_THREADS] = {0};
    if (thread_count == 1) {
        replace_blocks(each);
        return each[0];
    }
    for (int i = 0; i < MOST_THREADS; i++)
        pthread_create(&threads[i], NULL, replace_blocks, &each[i]);
    for (int i = 0; i < MOST_THREADS; i++)
        pthread_join(threads[i], NULL);
    return (each[0] + each[1]) / MOST_THREADS;
}

static double hold(size_t blocks, size_t bytes) {
    static void *volatile latest;
    char line[128] = "";
    for (size_t i = 0; bytes && i < blocks; i++)
        if ((latest = malloc(bytes)))
            memset(latest, 1, bytes);
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        exit(1);
    fclose(file);
    return strtod(line + strcspn(line, " "), NULL) * getpagesize();
}

int main(int argc, char **argv) {
    size_t numbers[5] = {0};
    for (int i = 2; i < argc && i < 7; i++)
        numbers[i - 2] = strtoul(argv[i], NULL, 10);
    live = numbers[1], least = numbers[2], span = numbers[3], count = numbers[4];
    printf("figure %f\n", argc == 7 ? pairs(numbers[0]) : hold(numbers[0], numbers[1]));
    return 0;
}
