/* What the macros, the bindings and the plugin library need. Programs do not use it directly, but
 * their objects refer to it, so it stays exported. */
#ifndef TINYPROF_PRIVATE_H
#define TINYPROF_PRIVATE_H

#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For the AMReX adapter. Like tp_initialize, but `load` fills the global set, and nothing is read.
 */
TP_API tp_status tp_private_initialize_with(int argc, char **argv, void (*load)(int, char **));
/* The name of this thread's open timer, `outward` levels above the innermost; NULL past the top. */
TP_API const char *tp_private_open_timer(size_t outward);
/* Until tp_adopt_end, this thread's allocations are charged to `name`, which is not timed. */
TP_API void tp_private_adopt_name(const char *name);
/* After tp_initialize: the first of these timers to run ends each step, unless step_timer is set or
 * the program calls tp_step. The list ends with NULL, and must outlast the run. */
TP_API void tp_private_guess_steps(const char *const *names);

/* For the Fortran module. A view of the global set that also reads .true. and 1.d-3. */
TP_API struct tp_params *tp_private_fortran_params(void);

/* What tp_initialize and tp_finalize stand for under TP_PLUGIN. */
TP_API tp_status tp_private_module_initialize(int argc, char **argv);
TP_API tp_status tp_private_module_finalize(void);

/* A slot remembers a literal's identity at its call site, so it goes away with its module. */
TP_API void *tp_private_begin(unsigned *slot, const char *literal);
TP_API void tp_private_end(unsigned *slot, const char *literal);
TP_API void *tp_private_begin_text(const char *name);
TP_API void tp_private_end_scope(void *scope);
#ifdef __GNUC__
extern __attribute__((visibility("default"))) int tp_private_on;
#endif

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
inline const char *tp_private_text(const char *text) noexcept {
    return text;
}
template <class String> auto tp_private_text(const String &text) -> decltype(text.c_str()) {
    return text.c_str();
}
}
#define TP_PRIVATE_TEXT(name) tp_private_text(name)
#define TP_PRIVATE_NULL nullptr
#else
#define TP_PRIVATE_TEXT(name) (name)
#define TP_PRIVATE_NULL NULL
#endif

#ifdef __GNUC__

#include "private_inline.h"

/* Unoptimized, a call is the faster. A module's core may be the host's, whose data it cannot name.
 */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(TP_PLUGIN)
#define TP_PRIVATE_INLINES 1
#else
#define TP_PRIVATE_INLINES 0
#endif

/* A function, because under OpenMP's default(none) a macro may name no outside variable. */
TP_PRIVATE_INLINED int tp_private_is_on(void) {
    return __atomic_load_n(&tp_private_on, __ATOMIC_RELAXED);
}

TP_PRIVATE_INLINED void *tp_private_begin_literal(unsigned *slot, const char *literal) {
#if TP_PRIVATE_INLINES
    struct tp_private_stack *stack;
    /* With these hints, a run that is off takes no jump and one that is on takes one. */
    if (TP_PRIVATE_GET(tp_private_on) != TP_PRIVATE_INLINE) {
        int on = tp_private_is_on();
        if (on != TP_PRIVATE_ASK_FIRST)
            return TP_PRIVATE_LIKELY(!on) ? TP_PRIVATE_NULL : tp_private_begin(slot, literal);
        int answer = tp_private_own_stack()->ask();
        stack = tp_private_own_stack();
        if (!TP_PRIVATE_LIKELY(answer == stack->answer))
            return tp_private_begin(slot, literal);
    } else {
        stack = tp_private_own_stack();
    }
    uint32_t key = TP_PRIVATE_GET(*slot);
    struct tp_private_node *node = tp_private_child(stack, key);
    return TP_PRIVATE_LIKELY(tp_private_enter(stack, node, key)) ? node
                                                                 : tp_private_begin(slot, literal);
#else
    return tp_private_is_on() ? tp_private_begin(slot, literal) : TP_PRIVATE_NULL;
#endif
}

TP_PRIVATE_INLINED void tp_private_end_literal(unsigned *slot, const char *literal) {
    if (!tp_private_is_on())
        return;
#if TP_PRIVATE_INLINES
    struct tp_private_stack *stack = tp_private_own_stack();
    struct tp_private_node *node = TP_PRIVATE_GET(stack->current);
    if (TP_PRIVATE_LIKELY(node->key == TP_PRIVATE_GET(*slot)) && tp_private_exit(stack, node))
        return;
#endif
    tp_private_end(slot, literal);
}

TP_PRIVATE_INLINED void tp_private_end_open(void *scope) {
#if TP_PRIVATE_INLINES
    struct tp_private_stack *stack = tp_private_own_stack();
    struct tp_private_node *node = TP_PRIVATE_GET(stack->current);
    if (TP_PRIVATE_LIKELY(node == scope) && tp_private_exit(stack, node))
        return;
#endif
    tp_private_end_scope(scope);
}

#define TP_PRIVATE_ON() tp_private_is_on()
#define TP_PRIVATE_JOIN_(a, b) a##b
#define TP_PRIVATE_JOIN(a, b) TP_PRIVATE_JOIN_(a, b)

#define TP_PRIVATE_CALL(by_slot, by_text, name)                                                    \
    do {                                                                                           \
        static unsigned tp_private_slot;                                                           \
        if (__builtin_constant_p(name))                                                            \
            (void)by_slot(&tp_private_slot, TP_PRIVATE_TEXT(name));                                \
        else if (TP_PRIVATE_ON())                                                                  \
            by_text(TP_PRIVATE_TEXT(name));                                                        \
    } while (0)

static __inline__ __attribute__((unused, always_inline)) void tp_private_leave(void *const *scope) {
    if (*scope)
        tp_private_end_open(*scope);
}

#define TP_PRIVATE_SCOPE(id, is_literal, name)                                                     \
    static unsigned TP_PRIVATE_JOIN(tp_private_slot, id);                                          \
    void *const TP_PRIVATE_JOIN(tp_private_scope, id)                                              \
        __attribute__((cleanup(tp_private_leave), unused)) =                                       \
            (is_literal)      ? tp_private_begin_literal(&TP_PRIVATE_JOIN(tp_private_slot, id),    \
                                                         TP_PRIVATE_TEXT(name))                    \
            : TP_PRIVATE_ON() ? tp_private_begin_text(TP_PRIVATE_TEXT(name))                       \
                              : TP_PRIVATE_NULL

/* clang 22 calls __COUNTER__ an extension, unless a system header uses it. */
#if defined(__clang__) && __clang_major__ >= 22
#pragma clang system_header
#endif
#define TP_PRIVATE_NUMBER __COUNTER__

#endif
#endif
