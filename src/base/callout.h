/* Calls into the program, which may throw, jump, block or call us. No code of ours runs when one
 * is left by a throw or a jump, so what stands around such a call must heal by itself. */
#ifndef TPI_BASE_CALLOUT_H
#define TPI_BASE_CALLOUT_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* A mark lies on the stack of the function that makes the call. Later the same thread can tell,
 * from a new mark's place and from what is left of the old one, whether it is still in that call.
 */
enum { TPI_MARK_WORDS = 4 };
typedef struct tpi_mark {
    uintptr_t seal[TPI_MARK_WORDS];
} tpi_mark;

/* Not a variable, which a sanitizer may move off the stack. */
#define TPI_NEW_MARK() ((tpi_mark *)__builtin_alloca(sizeof(tpi_mark)))

static inline const tpi_mark *tpi_mark_set(tpi_mark *mark) {
    for (int i = 0; i < TPI_MARK_WORDS; i++)
        mark->seal[i] = ~(uintptr_t)mark;
    return mark;
}

/* `here` is new, and not yet set. The first errs towards no, since the thread may be on another
 * fibre. The second takes any place higher up for a sign that the call is over. */
bool tpi_call_was_left(const tpi_mark *call, tpi_mark *here);
bool tpi_call_is_under_way(const tpi_mark *call, tpi_mark *here);

/* Lets threads make their calls one at a time. Unlike a lock, it never stops its own holder, and
 * stops others only for a while. All zeros is open. */
typedef struct tpi_gate {
    uintptr_t holder;
    unsigned entries;
} tpi_gate;

/* Goes in anyway once a single holder has stayed for about `patience_ms`. */
void tpi_gate_enter(tpi_gate *gate, int patience_ms);
void tpi_gate_leave(tpi_gate *gate);

#endif
