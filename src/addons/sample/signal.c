#include "addons/sample/signal.h"

#include "base/compiler.h"
#include "base/process.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    HAS_RESTORER = 0x04000000,
    AT_FRAME_BYTES = 51,
    USUAL_FRAME_BYTES = 4096, /* on kernels that do not tell */
    HANDLER_BYTES = 4096
};

typedef void detailed_handler(int number, siginfo_t *info, void *context);

/* glibc's sigaction refuses this signal. */
typedef struct kernel_action {
    detailed_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} kernel_action;

#if defined(__x86_64__)
/* Unwinders know a signal's frame by these very bytes, and gdb by this name. */
__asm__(".pushsection .text\n"
        "nop\n"
        "__restore_rt:\n"
        "movq $15, %rax\n"
        "syscall\n"
        ".popsection");
TPI_HIDDEN void return_from_signal(void) __asm__("__restore_rt");
#define RESTORER return_from_signal
#else
#define RESTORER NULL
#endif

static tpi_sample_handler *on_sample;
static kernel_action before;
static detailed_handler *next_handler;
static bool is_taken;

static void on_signal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    detailed_handler *next = TPI_ACQUIRE(next_handler);
    if (!TPI_ACQUIRE(on_sample)(info, context) && next)
        next(number, info, context);
    errno = saved;
}

static bool set_action(const kernel_action *action, kernel_action *old) {
    return syscall(SYS_rt_sigaction, TPI_SAMPLE_SIGNAL, action, old, sizeof(uint64_t)) == 0;
}

/* No handler may run on top of ours: it would see our registers and our stack. But a profiling
 * timer's signal comes at the same tick, and while we block it the kernel gives it to another
 * thread, which may be asleep in a system call. */
static uint64_t mask_for(bool has_threads) {
    return ~(has_threads ? 1ULL << (SIGPROF - 1) | 1ULL << (SIGVTALRM - 1) : 0);
}

static bool install(bool has_threads) {
    kernel_action present = {0}, ours = {.handler = on_signal,
                                         .flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK,
                                         .restorer = RESTORER,
                                         .mask = mask_for(has_threads)};
    ours.flags |= ours.restorer ? HAS_RESTORER : 0;
    if (!set_action(NULL, &present))
        return false;
    if (present.handler != on_signal) {
        /* glibc's has no mask. Another copy of this library may have ours as its next. */
        if (present.mask && is_taken)
            return true;
        before = present;
        TPI_PUBLISH(next_handler,
                    (uintptr_t)before.handler > (uintptr_t)SIG_IGN ? before.handler : NULL);
    }
    return is_taken = set_action(&ours, NULL);
}

bool tpi_sample_signal_take(tpi_sample_handler *handler) {
    TPI_PUBLISH(on_sample, handler);
    return install(false);
}

void tpi_sample_signal_renew(bool has_threads) {
    install(has_threads);
}

/* Never to the default, by which a last sample would kill. */
void tpi_sample_signal_give_back(void) {
    kernel_action present = {0};
    if (next_handler && set_action(NULL, &present) && present.handler == on_signal)
        is_taken = !set_action(&before, NULL);
}

void tpi_sample_signal_try(void) {
    siginfo_t info = {.si_signo = TPI_SAMPLE_SIGNAL, .si_code = SI_QUEUE};
    syscall(SYS_rt_tgsigqueueinfo, getpid(), tpi_thread_id(), TPI_SAMPLE_SIGNAL, &info);
}

bool tpi_sample_fits(const stack_t *stack) {
    static size_t least;
    if (!TPI_LOAD(least)) {
        size_t frame = getauxval(AT_FRAME_BYTES);
        TPI_STORE(least, 2 * (frame ? frame : USUAL_FRAME_BYTES) + HANDLER_BYTES);
    }
    return stack->ss_flags & SS_DISABLE || !stack->ss_size || stack->ss_size >= TPI_LOAD(least);
}

/* If one of the program's signals came at the same moment, we interrupt its handler before the
 * first instruction. The registers then still point into the kernel's frame, which has what really
 * ran. */
static const mcontext_t *past_other_signal(const mcontext_t *saved) {
#if defined(__x86_64__)
    enum { CONTEXT_BYTES = 304 };
    uintptr_t inner = (uintptr_t)saved->gregs[REG_RDX];
    bool is_entry = inner == (uintptr_t)saved->gregs[REG_RSP] + sizeof(void *) &&
                    (uintptr_t)saved->gregs[REG_RSI] == inner + CONTEXT_BYTES &&
                    !saved->gregs[REG_RAX] && (uintptr_t)saved->gregs[REG_RDI] < NSIG;
#elif defined(__aarch64__)
    uintptr_t inner = saved->regs[2];
    bool is_entry = saved->regs[1] == saved->sp && inner == saved->sp + sizeof(siginfo_t) &&
                    saved->regs[0] < NSIG && saved->regs[0] == (unsigned)*(const int *)saved->sp;
#else
    uintptr_t inner = 0;
    bool is_entry = false;
#endif
    return is_entry ? &((const ucontext_t *)inner)->uc_mcontext : saved;
}

tpi_registers tpi_registers_of(const ucontext_t *context) {
    const mcontext_t *saved = past_other_signal(&context->uc_mcontext);
#if defined(__x86_64__)
    return (tpi_registers){(uintptr_t)saved->gregs[REG_RIP], (uintptr_t)saved->gregs[REG_RSP], 0};
#elif defined(__aarch64__)
    return (tpi_registers){saved->pc, saved->sp, saved->regs[30]};
#elif defined(__powerpc64__)
    enum { STACK = 1, NEXT_INSTRUCTION = 32, LINK = 36 };
    return (tpi_registers){saved->gp_regs[NEXT_INSTRUCTION], saved->gp_regs[STACK],
                           saved->gp_regs[LINK]};
#else
    (void)saved;
    return (tpi_registers){0};
#endif
}
