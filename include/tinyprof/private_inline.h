/* The timers' hot path, which the macros compile into the program. Programs do not use it directly.
 *
 * What this file knows of the library can never change. A library that works otherwise sets
 * tp_private_on to none of the values below, and points tp_private_thread at a node of no timer. */
#ifndef TINYPROF_PRIVATE_INLINE_H
#define TINYPROF_PRIVATE_INLINE_H

#include <stdint.h>

/* Values of tp_private_on under which a begin may be inlined: always, or after `ask`. */
enum { TP_PRIVATE_INLINE = 2, TP_PRIVATE_ASK_FIRST = 3 };
/* A call in any other state is ended by the library. */
enum { TP_PRIVATE_COUNTED = 1, TP_PRIVATE_TIMED = 2 };
/* The library looks at one in this many timed calls. */
enum { TP_PRIVATE_REVIEW_PERIOD = 256 };

/* The start of one thread's record of one timer. */
struct __attribute__((may_alias)) tp_private_node {
    uint32_t key;   /* of the timer's name */
    uint32_t state; /* of its latest call */
    int64_t ticks;
    uint64_t calls;
    /* These point to nodes. With their own type, gcc 12 would crash under -flto. */
    void *parent;
    void **children; /* a hash table, none of whose slots is null */
    uint32_t mask, reserved;
    uint32_t counted_key, timed_key; /* each is `key` while a call may be made that way */
};

struct __attribute__((may_alias)) tp_private_stack {
    struct tp_private_node *current;
    int (*ask)(void); /* gives `answer` unless OpenMP has moved the thread */
    int answer;
};

#ifdef __cplusplus
extern "C" {
#endif
extern
    __attribute__((visibility("default"),
                   tls_model("initial-exec"))) __thread struct tp_private_stack *tp_private_thread;
#ifdef __cplusplus
}
#define TP_PRIVATE_NODE(pointer) static_cast<struct tp_private_node *>(pointer)
#else
#define TP_PRIVATE_NODE(pointer) (pointer)
#endif

/* Not static, so that an inline function may use it. */
#define TP_PRIVATE_INLINED extern __inline__ __attribute__((gnu_inline, always_inline))
#define TP_PRIVATE_LIKELY(condition) __builtin_expect(!!(condition), 1)
/* A signal handler may look between any two steps. */
#define TP_PRIVATE_THEN() __asm__ __volatile__("" : : : "memory")

/* Only its own thread writes a node, and others read whole words. Atomics would say so, at the cost
 * of a third more instructions; they are for ThreadSanitizer. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TP_PRIVATE_ATOMIC
#endif
#endif
#if defined(__SANITIZE_THREAD__) || defined(TP_PRIVATE_ATOMIC)
#define TP_PRIVATE_GET(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define TP_PRIVATE_SET(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELEASE)
#else
#define TP_PRIVATE_GET(word) (word)
#define TP_PRIVATE_SET(word, value) ((word) = (value))
#endif
#define TP_PRIVATE_ADD(word, more) TP_PRIVATE_SET(word, TP_PRIVATE_GET(word) + (more))

#ifdef TP_PRIVATE_TEST_COUNTER
int64_t TP_PRIVATE_TEST_COUNTER(void);
#endif

/* The CPU's counter. Elsewhere the library allows no inlining. */
TP_PRIVATE_INLINED int64_t tp_private_counter(void) {
    int64_t ticks = 0;
#if defined(TP_PRIVATE_TEST_COUNTER)
    ticks = TP_PRIVATE_TEST_COUNTER();
#elif defined(__x86_64__)
    int64_t high;
    __asm__ __volatile__("rdtsc" : "=a"(ticks), "=d"(high));
    ticks |= high << 32;
#elif defined(__aarch64__)
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

/* Read afresh: a compiler would keep the variable's address across a call, after which a fibre may
 * be on another thread. That would also take a register from the timed code. */
TP_PRIVATE_INLINED struct tp_private_stack *tp_private_own_stack(void) {
    struct tp_private_stack *stack;
#if defined(__x86_64__) && !defined(__NVCOMPILER)
    __asm__ __volatile__("{movq tp_private_thread@gottpoff(%%rip), %0; movq %%fs:(%0), %0"
                         "|mov %0, tp_private_thread@gottpoff[rip]; mov %0, fs:[%0]}"
                         : "=r"(stack)
                         :
                         : "memory");
#elif defined(__aarch64__) && !defined(__NVCOMPILER)
    uintptr_t offset;
    __asm__ __volatile__("mrs %0, tpidr_el0\n\tadrp %1, :gottprel:tp_private_thread\n\t"
                         "ldr %1, [%1, #:gottprel_lo12:tp_private_thread]\n\tldr %0, [%0, %1]"
                         : "=r"(stack), "=r"(offset)
                         :
                         : "memory");
#else
    stack = tp_private_thread;
#endif
    return stack;
}

/* The current node's child for this key, or some node that tp_private_enter refuses. */
TP_PRIVATE_INLINED struct tp_private_node *tp_private_child(const struct tp_private_stack *stack,
                                                            uint32_t key) {
    const struct tp_private_node *current = TP_PRIVATE_GET(stack->current);
    uint32_t place = key & TP_PRIVATE_GET(current->mask);
    TP_PRIVATE_THEN(); /* a handler's timer may grow the table */
    return TP_PRIVATE_NODE(TP_PRIVATE_GET(TP_PRIVATE_GET(current->children)[place]));
}

TP_PRIVATE_INLINED void tp_private_push(struct tp_private_stack *stack,
                                        struct tp_private_node *node, uint32_t state) {
    TP_PRIVATE_SET(stack->current, node);
    TP_PRIVATE_THEN();
    TP_PRIVATE_SET(node->state, state);
    TP_PRIVATE_ADD(node->calls, 1);
}

TP_PRIVATE_INLINED void tp_private_pop(struct tp_private_stack *stack,
                                       const struct tp_private_node *node) {
    TP_PRIVATE_SET(stack->current, TP_PRIVATE_NODE(TP_PRIVATE_GET(node->parent)));
    TP_PRIVATE_THEN();
}

TP_PRIVATE_INLINED int tp_private_may_time(const struct tp_private_node *node, uint32_t key) {
    return TP_PRIVATE_LIKELY(TP_PRIVATE_GET(node->timed_key) == key) &&
           TP_PRIVATE_LIKELY(TP_PRIVATE_GET(node->calls) % TP_PRIVATE_REVIEW_PERIOD);
}

/* These two give their reading of the counter. */

TP_PRIVATE_INLINED int64_t tp_private_push_timed(struct tp_private_stack *stack,
                                                 struct tp_private_node *node) {
    tp_private_push(stack, node, TP_PRIVATE_TIMED);
    int64_t now = tp_private_counter();
    TP_PRIVATE_ADD(node->ticks, -now);
    return now;
}

TP_PRIVATE_INLINED int64_t tp_private_stop_clock(struct tp_private_node *node) {
    int64_t now = tp_private_counter();
    TP_PRIVATE_ADD(node->ticks, now);
    TP_PRIVATE_THEN();
    return now;
}

/* These two give 0, and change nothing, if the call needs the library. */

TP_PRIVATE_INLINED int tp_private_enter(struct tp_private_stack *stack,
                                        struct tp_private_node *node, uint32_t key) {
    if (TP_PRIVATE_GET(node->counted_key) == key)
        tp_private_push(stack, node, TP_PRIVATE_COUNTED);
    else if (tp_private_may_time(node, key))
        tp_private_push_timed(stack, node);
    else
        return 0;
    TP_PRIVATE_THEN();
    return 1;
}

TP_PRIVATE_INLINED int tp_private_exit(struct tp_private_stack *stack,
                                       struct tp_private_node *node) {
    if (TP_PRIVATE_GET(node->state) != TP_PRIVATE_COUNTED) {
        TP_PRIVATE_THEN(); /* two comparisons with memory are shorter than a load and two */
        if (!TP_PRIVATE_LIKELY(TP_PRIVATE_GET(node->state) == TP_PRIVATE_TIMED))
            return 0;
        tp_private_stop_clock(node);
    }
    tp_private_pop(stack, node);
    return 1;
}

#endif
