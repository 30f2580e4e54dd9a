/* The cost of a timer with no listener, with empty hooks and with a timeline, in turn. */
#include <stdio.h>
#include <time.h>
#include <tinyprof.h>

/* As many spans as the default trace_memory holds, with some to spare. */
enum { SPANS = 2000000, ROUNDS = 9 };

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

__attribute__((noinline)) static void timed(void) {
    TP_SCOPE("timed");
    __asm__ volatile("");
}

static void nothing(void *user, const tp_event *event) {
    (void)user, (void)event;
}

/* Each run starts with untouched memory, so the page faults are in the figure. */
static void measure(char *setting, double *least) {
    char *argv[] = {"trace", "tiny_profiler.output_file=/dev/null", setting, NULL};
    tp_initialize(setting ? 3 : 2, argv);
    TP_BEGIN("outer");
    double start = cpu_seconds();
    for (int i = 0; i < SPANS; i++)
        timed();
    double nanoseconds = (cpu_seconds() - start) * 1e9 / SPANS;
    TP_END("outer");
    tp_finalize();
    if (*least == 0 || nanoseconds < *least)
        *least = nanoseconds;
}

int main(void) {
    tp_hooks hooks = TP_HOOKS_INIT;
    hooks.begin = hooks.end = nothing;
    double plain = 0, hooked = 0, traced = 0;
    for (int round = 0; round < ROUNDS; round++) {
        measure(NULL, &plain);
        measure("tiny_profiler.trace_file=/dev/null", &traced);
        tp_hooks_add(&hooks);
        measure(NULL, &hooked);
        tp_hooks_remove(&hooks);
    }
    printf("Timeline: one timer, best of %d rounds of %d\n", ROUNDS, SPANS);
    printf("  untraced     %6.1f ns\n", plain);
    printf("  empty hooks  %6.1f ns  %.2f x untraced\n", hooked, hooked / plain);
    printf("  traced       %6.1f ns  %.2f x untraced (target: at most 2) %s\n", traced,
           traced / plain, traced <= 2 * plain ? "ok" : "MISSED");
}
