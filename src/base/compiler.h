/* Compiler hints, and access to data that another thread may be reading. */
#ifndef TPI_BASE_COMPILER_H
#define TPI_BASE_COMPILER_H

#define TPI_LIKELY(x) __builtin_expect(!!(x), 1)
#define TPI_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define TPI_INLINE static inline __attribute__((always_inline))
#define TPI_NOINLINE __attribute__((noinline))
#define TPI_COLD __attribute__((noinline, cold))
#define TPI_PRINTF(string, first) __attribute__((format(printf, string, first)))
/* On an extern variable, saves a load through the GOT. */
#define TPI_HIDDEN __attribute__((visibility("hidden")))
#define TPI_CACHE_LINE 64

/* The fastest model, and the only one that is safe in a signal handler. dlopen has few such bytes
 * to give, so thread-local data is pointers and flags only. */
#define TPI_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define TPI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TPI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TPI_MAX(a, b) ((a) > (b) ? (a) : (b))

/* One writer, any readers. These are plain moves: no lock prefix and no fence. */
#define TPI_LOAD(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define TPI_STORE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define TPI_BUMP(x, by) TPI_STORE(x, TPI_LOAD(x) + (by))
/* TPI_BUMP of 64 bits, for which compilers spend three instructions where x86 needs one. */
#if defined(__x86_64__) && !defined(TPI_CHECKED)
#define TPI_ADD(x, by) __asm__("addq %1, %0" : "+m"(x) : "er"((__typeof__(x))(by)))
#else
#define TPI_ADD(x, by) TPI_BUMP(x, by)
#endif

/* For a pointer or count that makes other data visible. */
#define TPI_ACQUIRE(x) __atomic_load_n(&(x), __ATOMIC_ACQUIRE)
#define TPI_PUBLISH(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELEASE)

#endif
