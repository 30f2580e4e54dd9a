#include "base/signal_stack.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/process.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* Room for a report, and for a chained handler's backtrace. Untouched pages cost nothing. */
enum { STACK_BYTES = 512 << 10 };

void tpi_signal_stack_install(void **stack) {
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE))
        return;
    if (!*stack)
        *stack = tpi_pages_map(STACK_BYTES);
    if (*stack)
        sigaltstack(&(stack_t){.ss_sp = *stack, .ss_size = STACK_BYTES}, NULL);
}

void tpi_signal_stack_remove(const void *stack) {
    stack_t present;
    if (stack && sigaltstack(NULL, &present) == 0 && present.ss_sp == stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

typedef struct excursion {
    _Alignas(TPI_CACHE_LINE) char stack[STACK_BYTES];
    ucontext_t there, back;
    sigset_t mask;
    stack_t signal_stack;
    void (*call)(void *argument);
    void *argument;
    volatile bool has_left;
} excursion;

/* makecontext can pass no pointer. */
static TPI_THREAD_LOCAL excursion *starting;

/* Also those that glibc keeps for itself and lets no call block: one of them brings samples. */
static void fill_wholly(sigset_t *set) {
    memset(set, 0xff, sizeof *set);
}

/* Starts and ends with every signal blocked. While we are off the signal stack, the kernel would
 * put a second handler on top of the first, so that stack is taken away until we return. */
static void arrive(void) {
    excursion *e = starting;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &e->signal_stack);
    pthread_sigmask(SIG_SETMASK, &e->mask, NULL);
    e->call(e->argument);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &e->there.uc_sigmask, NULL, _NSIG / 8);
    sigaltstack(&e->signal_stack, NULL);
}

/* Not swapcontext, which makes AddressSanitizer print a warning in the program's run. */
TPI_NOINLINE static void travel(excursion *volatile e) {
    sigfillset(&e->there.uc_sigmask);
    pthread_sigmask(SIG_SETMASK, &e->there.uc_sigmask, &e->mask);
    getcontext(&e->there);
    e->there.uc_stack = (stack_t){.ss_sp = e->stack, .ss_size = sizeof e->stack};
    e->there.uc_link = &e->back;
    makecontext(&e->there, arrive, 0);
    getcontext(&e->back);
    if (!e->has_left) {
        e->has_left = true;
        starting = e;
        fill_wholly(&e->there.uc_sigmask);
        fill_wholly(&e->back.uc_sigmask);
        setcontext(&e->there);
    }
    pthread_sigmask(SIG_SETMASK, &e->mask, NULL);
}

static bool is_on_large_signal_stack(void) {
    stack_t present;
    return sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_ONSTACK &&
           present.ss_size >= STACK_BYTES;
}

/* The kernel's random bytes lie at the top of the first stack, and glibc's record of a thread at
 * the top of each other one. The first stack grows on demand, which takes address space. */
bool tpi_stack_is_ordinary(void) {
    uintptr_t top = tpi_thread_id() == getpid() ? getauxval(AT_RANDOM) : (uintptr_t)pthread_self();
    void *spare = tpi_pages_map(STACK_BYTES);
    tpi_pages_unmap(spare, STACK_BYTES);
    return spare && top - (uintptr_t)__builtin_frame_address(0) < STACK_BYTES;
}

void tpi_call_with_room(void (*call)(void *argument), void *argument) {
    bool was_open = tpi_reserve_open(true);
    excursion *e = is_on_large_signal_stack() ? NULL : tpi_pages_map(sizeof *e);
    tpi_reserve_open(was_open);
    if (e) {
        e->call = call;
        e->argument = argument;
        travel(e);
        tpi_pages_unmap(e, sizeof *e);
    } else {
        call(argument);
    }
    tpi_reserve_fill();
}
