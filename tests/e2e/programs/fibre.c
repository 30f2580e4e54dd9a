/* A fibre begins a scope on the main thread, and ends it on another. */
#include <pthread.h>
#include <tinyprof.h>
#include <ucontext.h>

static ucontext_t fibre, host;

static void job(void) {
    for (int call = 0; call < 3; call++) { /* the first is the library's; the others are inlined */
        TP_SCOPE("job");
        if (call == 2)
            swapcontext(&fibre, &host);
    }
}

static void *resume(void *unused) {
    swapcontext(&host, &fibre);
    return unused;
}

int main(int argc, char **argv) {
    static char stack[1 << 18];
    pthread_t other;
    tp_initialize(argc, argv);
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fibre.uc_link = &host;
    makecontext(&fibre, job, 0);
    resume(NULL);
    pthread_create(&other, NULL, resume, NULL);
    pthread_join(other, NULL);
    return tp_finalize();
}
