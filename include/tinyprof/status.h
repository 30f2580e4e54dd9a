/* What every other header needs: the version, and how calls fail. */
#ifndef TINYPROF_STATUS_H
#define TINYPROF_STATUS_H

#define TP_VERSION_MAJOR 0
#define TP_VERSION_MINOR 1
#define TP_VERSION_PATCH 0
#define TP_VERSION "0.1.0"

#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
/* Calling through the GOT saves a jump on the hot paths. */
#define TP_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define TP_API __attribute__((visibility("default")))
#else
#define TP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers are part of the interface. */
typedef enum tp_status {
    TP_OK = 0,
    TP_NOT_FOUND = 1,    /* no such key, timer or block */
    TP_BAD_VALUE = 2,    /* a value of the wrong type, or out of range */
    TP_BAD_SYNTAX = 3,   /* text that is not a valid inputs file */
    TP_IO_ERROR = 4,     /* a file that cannot be read or written */
    TP_NO_MEMORY = 5,    /* the system refused memory */
    TP_OVER_LIMIT = 6,   /* input past a documented limit */
    TP_BAD_CALL = 7,     /* a NULL argument, or a call at the wrong time */
    TP_UNUSED_PARAMS = 8 /* keys that nothing read, where that was made an error */
} tp_status;

/* Why this thread's latest failing call failed; "" if none has. Never NULL. The text belongs to
 * the library and lasts until the thread's next failure. */
TP_API const char *tp_last_error(void);

/* Not for programs: the Fortran module reports its own failures with it. */
TP_API void tp_private_set_error(const char *message);

#ifdef __cplusplus
}
#endif
#endif
