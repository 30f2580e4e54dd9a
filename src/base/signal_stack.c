#include "base/signal_stack.h"

#include "base/memory.h"

#include <signal.h>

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
